// The flags of Node that change what the same code does. Preloads, debuggers and the like belong to one process alone.
const SWITCH = /^--(enable-source-maps|expose[-_]gc|openssl-legacy-provider|preserve-symlinks|use-openssl-ca)$/;
const SETTING = /^(-C|--conditions|--dns-result-order|--max[-_]old[-_]space[-_]size)(=|$)/;

const flags = process.execArgv.flatMap((flag, index, all) => {
  if (SETTING.test(flag)) return flag.includes('=') ? flag : all.slice(index, index + 2);
  return SWITCH.test(flag) ? flag : [];
});

/** Those that this process passes on to its JavaScript tasks, if there are any. */
export const INHERITED_NODE_FLAGS: string[] | undefined = flags.length > 0 ? flags : undefined;
