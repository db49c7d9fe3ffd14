// Reading the clients' files is slow, so a wrapper loads this only when a known name turns up in a new place or form.
import { readConfigFiles } from '../../clients/config-file.ts';
import { serverOf } from '../../clients/entry.ts';
import { thisMachine } from '../../clients/locations.ts';
import { pinnedName } from '../../clients/names.ts';
import { realLocation } from '../../facts/locations.ts';
import type { OwnEntry } from '../../pins/uses.ts';

/** The same words start other code in each project. */
const RUNS_PROJECTS_CODE =
  /(^|[\\/ ])(make|just|compose|(npm|pnpm|yarn|bun|uv|poetry|go|cargo|dotnet)( -\S+)* (run|start)|(python[\d.]*|py)( -\w)* -m)( |$)/;

/** The project around a folder, if one of its own files has a wrapper of this name. */
export function ownEntry(name: string, workingDirectory: string): OwnEntry | undefined {
  for (const { scope, entries, folder } of readConfigFiles({ ...thisMachine(), workingDirectory })) {
    const entry = scope === 'project' && entries.find((found) => pinnedName(found) === name);
    if (!entry) continue;
    const [project, words] = [realLocation(folder), serverOf(entry).join(' ')];
    const variables = Object.entries(entry.environment).sort();
    return { project, launch: JSON.stringify([words, variables, RUNS_PROJECTS_CODE.test(words) && project]) };
  }
  return undefined;
}
