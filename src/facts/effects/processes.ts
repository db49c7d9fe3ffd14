// Tells ending one's own process from ending everyone's.
import type { Invocation } from '../shell/invocation.ts';
import { isKnown } from '../shell/value.ts';
import { among } from './vocabulary.ts';

/** Runtimes, shells and programs that the person, the client or other projects have running too. */
const isShared =
  among(`node nodejs deno bun npm npx pnpm yarn python ruby java php perl dotnet go cargo beam erl bash zsh
  sh fish ssh sshd tmux screen chrome chromium firefox safari msedge edge brave google electron code cursor claude codex
  terminal iterm vim nvim emacs docker dockerd containerd postgres mysql mysqld mariadbd mongod redis redis-server nginx
  httpd apache xorg gnome-shell windowserver loginwindow explorer slack powershell pwsh cmd server dev app main run`);
const FINDS_PROCESSES =
  /\b(?:pgrep|pidof|[ef]?grep|rg|awk|ps -C|Get-Process)((?: -\w{1,8}){0,4}) (?:'([^']*)'|"([^"]*)"|([^\s|);`]+))/gi;

/** Whether a name or a pattern would match far more than one project's process. */
export function matchesBroadly(pattern: string): boolean {
  return pattern
    .slice(0, 256)
    .toLowerCase()
    .split('|')
    .some((choice) => {
      const name = choice.replace(/\.[*+]|\.exe$|[[\]()^$*\\/]|^google /g, '').replace(/(?<=[a-z])[\d.]+$/, '');
      return isShared(name.trim()) || /^[a-z]$/.test(name);
    });
}

/** `kill` with ids that a search by name has found, in a substitution or earlier in the pipeline. */
export function reportFoundKill(run: Invocation): void {
  if ((run.name === 'kill' && run.args.every(isKnown)) || /^-[0l]$/.test(run.args[0]?.text ?? '')) return;
  // A loop or a variable takes its ids from the command just before.
  const earlier = run.report.segments.slice(-3).map(({ spellings }) => spellings[0] ?? '');
  const text =
    `${earlier.findLast((line) => /^(pgrep|pidof) /.test(line) && run.evidence.includes('$')) ?? ''} ${run.evidence}`.slice(
      0,
      1024,
    );
  if (!/\b(ps|pgrep|pidof|Get-Process)\b/.test(text) || /\bpgrep (-\w+ )?-[a-z]*[Pno]\b|\bhead\b/.test(text)) return;
  const patterns = [...text.matchAll(FINDS_PROCESSES)]
    .filter(([, flags = '']) => !flags.includes('v'))
    .map(([, , ...spellings]) => (spellings.find(Boolean) ?? '').replace(/ ?\{.*/s, ''))
    .filter(Boolean);
  const isEveryProcess = patterns.length === 0 && /\bps (-?[aAeux]{1,4})\b/.test(text);
  if (isEveryProcess || (patterns.length > 0 && patterns.every(matchesBroadly))) run.deed('kill-broadly', patterns[0]);
}
