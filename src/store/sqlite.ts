import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as Sqlite from '@photostructure/sqlite';
import { messageOf, UserError } from '../shared/errors.ts';

const PACKAGE = '@photostructure/sqlite';
const BINARY = `prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.glibc.node`;

let binding: Pick<typeof Sqlite, 'DatabaseSync'> | undefined;

export function openDatabase(path: string, timeout: number): Sqlite.DatabaseSyncInstance {
  binding ??= loadDirectly() ?? loadPackage();
  return new (binding as typeof Sqlite).DatabaseSync(path, { timeout });
}

/** Without it every call is refused, which a set-up has to find out first. */
export function requireSqlite(): void {
  openDatabase(':memory:', 0).close();
}

function loadPackage(): typeof binding {
  try {
    return process.getBuiltinModule('node:module').createRequire(import.meta.url)(PACKAGE);
  } catch (error) {
    const need =
      process.platform === 'linux'
        ? ' On Linux it needs glibc 2.29 or later ("ldd --version" shows yours), or musl.'
        : '';
    throw new UserError(`SQLite cannot be loaded.${need} The cause: ${messageOf(error).split('\n')[0]}`, {
      cause: error,
    });
  }
}

/** The package's own search for its binary takes ten times as long as loading that, and a hook pays it at every call. */
function loadDirectly(): typeof binding {
  for (let folder = import.meta.dirname; folder !== dirname(folder); folder = dirname(folder)) {
    const root = join(folder, 'node_modules', PACKAGE);
    if (!existsSync(root)) continue;
    try {
      const module = { exports: {} as typeof Sqlite };
      process.dlopen(module, join(root, BINARY));
      return module.exports;
    } catch {
      // Such as on Alpine, whose binary the package knows how to find.
      return undefined;
    }
  }
  return undefined;
}
