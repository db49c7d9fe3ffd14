import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** What a client may start us through, and so stands between us and it. */
const GO_BETWEEN = /(^|\/)((ba|da|z|k|fi|a)?sh|pwsh|env|npx|npm exec.*)$/;
const MAX_STEPS = 5;

/** The process that started us. A client's hooks and its wrappers know each other by it. */
export function clientProcess(): number {
  let id = process.ppid;
  for (let step = 0; step < MAX_STEPS; step++) {
    const found = describeProcess(id);
    if (!found || !GO_BETWEEN.test(found.name) || found.parent <= 1) break;
    id = found.parent;
  }
  return id;
}

function describeProcess(id: number): { name: string; parent: number } | undefined {
  try {
    if (process.platform === 'linux') {
      const [, name = '', parent] = /\((.*)\) \S (\d+)/s.exec(readFileSync(`/proc/${id}/stat`, 'utf8')) ?? [];
      return { name, parent: Number(parent) };
    }
    if (process.platform === 'win32') return undefined;
    const row = execFileSync('/bin/ps', ['-o', 'ppid=,comm=', '-p', String(id)], { encoding: 'utf8' });
    const [, parent, name = ''] = /(\d+) (.*)/.exec(row) ?? [];
    return { name, parent: Number(parent) };
  } catch {
    return undefined;
  }
}
