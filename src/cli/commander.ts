import { requireLazily } from '../common/require.ts';

/** Required and not imported, which spares Node a scan of its source for exports. */
export const commander = requireLazily('commander') as typeof import('commander');
