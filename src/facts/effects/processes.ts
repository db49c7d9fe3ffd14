// Tells ending one's own process from ending everyone's.
import { wordSet } from '../../shared/words.ts';
import type { Invocation } from '../shell/invocation.ts';
import { isKnown } from '../shell/value.ts';
import { isOneOf } from '../words.ts';
import { asTarget } from './action.ts';

/** Runtimes, shells and programs that the person, the client or other projects have running too. */
const SHARED_PROGRAMS =
  wordSet(`node nodejs deno bun npm npx pnpm yarn python ruby java php perl dotnet go cargo beam erl bash zsh
  sh fish ssh sshd tmux screen chrome chromium firefox safari msedge edge brave google electron code cursor claude codex
  terminal iterm vim nvim emacs docker dockerd containerd postgres mysql mysqld mariadbd mongod redis redis-server nginx
  httpd apache xorg gnome-shell windowserver loginwindow explorer slack powershell pwsh cmd server dev app main run`);
const SEARCH = /^(?:pgrep|pidof|[ef]?grep|rg|awk|ps -C)((?: -[uU] \S+| -\w{1,8}){0,4}) ([^{]+)/;

/** Whether a name or a pattern would match far more than one project's process. */
export function matchesBroadly(pattern: string): boolean {
  return pattern
    .slice(0, 256)
    .toLowerCase()
    .split('|')
    .some((choice) => {
      const name = choice.replace(/\.[*+]|\.exe$|[[\]()^$*\\/]|^google /g, '').replace(/(?<=[a-z])[\d.]+$/, '');
      return SHARED_PROGRAMS.has(name.trim()) || /^[a-z]$/.test(name);
    });
}

/** `kill` with ids that a search by name has found. */
export function reportFoundKill(run: Invocation): void {
  if (run.args.every(isKnown) || isOneOf(run.args[0]?.text, '-0 -l')) return;
  const lines = commandsFeeding(run);
  const has = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  // Without a port, that is every process with a connection.
  if (has(/^lsof( -[tinP]{1,4}| ?(tcp|udp)){1,6}$/i) && !has(SEARCH)) run.deed('kill-broadly');
  if (!has(/^(ps|pgrep|pidof)\b/) || has(/^pgrep (-\w+ )?-[a-z]*[Pno]\b|^head\b/)) return;
  const patterns = lines.flatMap((line) => {
    const [, flags = '', pattern = ''] = SEARCH.exec(line) ?? [];
    return /-\w*v/.test(flags) || pattern.trim() === '' ? [] : pattern.trim();
  });
  const isBroad = patterns.length === 0 ? has(/^ps -?[aAeux]{1,4}\b/) : patterns.every(matchesBroadly);
  if (isBroad) run.deed('kill-broadly', asTarget(patterns[0] ?? ''));
}

/** The commands that a run's ids come from, without their quoting: its substitutions, its pipeline, or a loop's `pgrep`. */
export function commandsFeeding({ report, evidence }: Invocation): string[] {
  const text = evidence.slice(0, 1024);
  return report.segments.slice(-8).flatMap(({ spellings: [written = ''], unwrapped }, index, all) => {
    const line = (unwrapped[0] ?? '').slice(0, 256);
    const isJustBefore = index >= all.length - 2 && /^(pgrep|pidof) /.test(line) && text.includes('$');
    return isJustBefore || text.includes(written) ? line : [];
  });
}
