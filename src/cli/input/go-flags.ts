import type { Option } from 'commander';

/**
 * Respells the flags that Go programs take, with one dash or underscores, as these options.
 * `-retry_delay=5` becomes `--retry-delay=5`, and `-clear=true` becomes `--clear`.
 */
export function respellGoFlags(args: string[], options: Option[]): string[] {
  let isValue = false;
  return args.flatMap((argument) => {
    const [, name, value] = (!isValue && /^--?([\w-]+)(?:=(.*))?$/s.exec(argument)) || [];
    const flag = `--${name?.replaceAll('_', '-')}`;
    const option = options.find(({ long }) => long === flag);
    isValue = Boolean(option?.required) && value === undefined;
    if (!option) return argument === '-help' ? '--help' : argument;
    if (!option.required && value === 'false') return [];
    return value === undefined || (!option.required && value === 'true') ? flag : `${flag}=${value}`;
  });
}
