// That a hook was installed in a file, and what else we did there. Without one a hook can still be removed.
import { hash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { at, isObject, jsonIn, stringsIn } from '../../shared/json.ts';
import { readTextFile } from '../../shared/text-file.ts';
import { receiptFolder, saveReceipt } from '../backups.ts';
import type { HookPlace } from './line.ts';
import type { Traces } from './settings-edits.ts';

export interface HookReceipt extends Traces {
  readonly path: string;
  /** The file and the folders that we made, the innermost first. */
  readonly made: readonly string[];
  /** The byte order mark that we took off. */
  readonly mark: string;
}

export function hookReceipts(home: string, id: string): HookReceipt[] {
  const folder = receiptFolder(home);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith(`hook-${id}-`)) : [];
  return names.flatMap((name) => {
    const value = jsonIn(readTextFile(join(folder, name)) ?? '');
    const [path, mark, blank, hollows] = ['path', 'mark', 'blank', 'hollows'].map((key) => at(value, key));
    if (typeof path !== 'string' || typeof mark !== 'string' || !isObject(hollows)) return [];
    return {
      path,
      mark,
      blank: typeof blank === 'string' ? blank : undefined,
      hollows: Object.fromEntries(Object.entries(hollows).map(([keys, inside]) => [keys, String(inside)])),
      hadHooks: at(value, 'hadHooks') === true,
      made: stringsIn(at(value, 'made')),
      added: stringsIn(at(value, 'added')),
    };
  });
}

export function hookReceipt(home: string, { id, path }: HookPlace): HookReceipt | undefined {
  return hookReceipts(home, id).find((receipt) => receipt.path === path);
}

export function writeHookReceipt(home: string, { id, path }: HookPlace, receipt: HookReceipt | undefined): void {
  saveReceipt(join(receiptFolder(home), `hook-${id}-${hash('sha256', path).slice(0, 16)}.json`), receipt);
}
