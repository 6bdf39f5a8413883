import { requireLazily } from '../common/require.ts';

/** The build's one-file copy, which loads faster than the package. */
export const commander = requireLazily('#dist/commander.cjs') as typeof import('commander');
