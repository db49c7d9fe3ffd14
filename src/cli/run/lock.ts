// What `wrap` needs in a project that has a lock. No other start loads it.
import type { LockPlace } from '../../pins/lock/place.ts';
import { lockFor, type ServerLock, type Wrapped } from '../../pins/lock/server-lock.ts';
import { isTrusted } from '../../policy/trust.ts';
import { warn } from '../../shared/terminal.ts';
import { unlessUnusable } from '../../store/store.ts';
import { identifyServer } from '../../transport/server-identity.ts';
import type { Settings } from '../common/settings.ts';

export function lockOfWrapper(
  places: readonly LockPlace[],
  server: Pick<Wrapped, 'name' | 'isNamed' | 'words' | 'redactor'>,
  { state }: Settings,
): ServerLock | undefined {
  return lockFor(places, {
    ...server,
    environment: process.env,
    identify: identifyServer,
    isTrusted: (path, text) => unlessUnusable(() => isTrusted(state, path, text)) ?? false,
    tell: (text) => warn(`${server.name}: ${text}`),
  });
}
