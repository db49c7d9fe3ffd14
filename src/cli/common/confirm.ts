import { UserError } from '../../shared/errors.ts';

/** Returns only if the person agrees, or has agreed in advance with `--yes`. */
export async function confirm(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY)
    throw new UserError('nothing was changed: there is no terminal to ask in. Add --yes to agree.');
  const prompts = await import('@clack/prompts');
  const answer = await prompts.confirm({ message: question, initialValue: false });
  if (answer !== true) throw new UserError('nothing was changed.');
}
