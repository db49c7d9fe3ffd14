import { printable } from '../../../shared/terminal.ts';
import type { Whose } from '../../shapes.ts';

const ID_LENGTH = 8;

export function titleOf({ client = 'Unknown client', project }: Whose): string {
  const folder = project?.split(/[\\/]/).findLast(Boolean);
  return printable(folder ? `${client} in ${folder}` : client);
}

/** By its end, since ids that sort by time all begin alike. */
export function nameOf({ id, key }: Whose): string {
  if (id === undefined) return printable(`run ${key.split('-').at(-1)}`);
  // The word joiner keeps a line from breaking after the dots.
  return `conversation ${id.length > ID_LENGTH ? '…\u2060' : ''}${printable(id.slice(-ID_LENGTH))}`;
}
