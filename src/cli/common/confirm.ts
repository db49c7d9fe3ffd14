import { UserError } from '../../shared/errors.ts';

/** Returns only if the person agrees, or has agreed in advance with `--yes`. */
export async function confirm(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY)
    throw new UserError('nothing was changed: there is no terminal to ask in. Add --yes to agree.');
  if (!(await agrees(question, process.stdout))) throw new UserError('nothing was changed.');
}

/** False where there is no terminal. */
export async function agrees(message: string, output: NodeJS.WriteStream): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const prompts = await import('@clack/prompts');
  return (await prompts.confirm({ message, initialValue: false, output })) === true;
}
