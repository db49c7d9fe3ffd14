import { exampleFor } from '../../clients/examples.ts';
import { ownLauncher } from '../../clients/launcher.ts';
import { requireClient } from '../../clients/selection.ts';
import { warn } from '../../shared/terminal.ts';
import { printLines } from '../common/output.ts';

export function showExample(flags: { readonly client: string }): void {
  const { title, path, text } = exampleFor(requireClient(flags.client), ownLauncher());
  // Standard output is the snippet alone, so that it can be piped.
  warn(`for ${title}, this goes in ${path}`);
  printLines(text);
}
