// Service definitions that keep a manager running. Stopping one must end the manager alone, and never the tasks.

export interface Service {
  /** The program and its arguments. */
  argv: string[];
  variables: Record<string, string>;
  log: string;
}

interface UnitFormat {
  render(service: Service): string;
  howToInstall: string;
}

export const UNIT_FORMATS = {
  systemd: {
    render: systemdUnit,
    howToInstall: `Save this as ~/.config/systemd/user/taskfork.service, then run:
  systemctl --user enable --now taskfork
  loginctl enable-linger    # so that it also runs while you are logged out`,
  },
  launchd: {
    render: launchdJob,
    howToInstall: `Save this as ~/Library/LaunchAgents/taskfork.manager.plist, then run:
  launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/taskfork.manager.plist`,
  },
} satisfies Record<string, UnitFormat>;

function systemdUnit({ argv: [program = '', ...args], variables }: Service): string {
  // systemd expands variables in the arguments, and not in the program's path.
  const words = [program, ...args.map((argument) => argument.replaceAll('$', () => '$$'))];
  const environment = Object.entries(variables).map(
    ([name, value]) => `Environment=${quoteForSystemd(`${name}=${value}`)}`,
  );
  return `[Unit]
Description=taskfork manager

[Service]
ExecStart=${words.map(quoteForSystemd).join(' ')}
${environment.join('\n')}
Restart=on-failure
RestartSec=2
# Tasks outlive the manager, and one that runs out of memory does not stop it.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target`;
}

/** systemd reads C's escapes, which JSON's are a part of, and takes % for a specifier. */
function quoteForSystemd(word: string): string {
  return JSON.stringify(word).replaceAll('%', '%%');
}

function launchdJob({ argv, variables, log }: Service): string {
  const environment = Object.entries(variables).map(([name, value]) => `<key>${name}</key>${xmlString(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>taskfork.manager</string>
  <key>ProgramArguments</key>
  <array>
    ${argv.map(xmlString).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${environment.join('\n    ')}
  </dict>
  <key>StandardErrorPath</key>${xmlString(log)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>`;
}

function xmlString(text: string): string {
  return `<string>${text.replace(/[&<>\r\n]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
}
