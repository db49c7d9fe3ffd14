import type { Invocation, Programs } from '../shell/invocation.ts';
import { withText } from '../shell/value.ts';
import { filesPatchedBy } from '../values.ts';
import type { Options } from './options.ts';
import { readFiles } from './readers.ts';

export const PATCHERS: Programs = {
  patch: (run) => {
    const options = readFiles(run, { operands: 'write', valued: 'p d directory', reads: 'i input' });
    if (options.operands.length === 0) applyPatch(run, options);
  },
};

/** A patch that the command line holds, as in a here-document, says which files it changes. */
export function applyPatch(run: Invocation, options: Options): void {
  if (options.has('check dry-run stat numstat summary cached')) return;
  const folder = options.last('d directory')?.text;
  for (const { path, access } of filesPatchedBy(run.input.text))
    run.path(withText(run.input, folder ? `${folder}/${path}` : path), access);
}
