import { expect, test } from 'vitest';
import { World } from '../support/world.ts';

test("a built-in tool's password reaches no record, though another process records the result", async () => {
  const world = new World();
  const use = {
    session_id: 'one',
    cwd: world.project,
    tool_use_id: 'first',
    tool_name: 'Bash',
    tool_input: { command: "echo 'plum Otter7' | docker login -u me --password-stdin" },
  };
  for (const event of [
    { hook_event_name: 'PreToolUse' },
    { hook_event_name: 'PostToolUse', tool_response: { stdout: '+ echo plum Otter7' } },
  ]) {
    const answer = await world.run(['hook', 'claude-code'], { input: JSON.stringify({ ...use, ...event }) });
    expect(answer).toMatchObject({ status: 0, stdout: expect.not.stringContaining('REDACTED') });
  }
  const records = JSON.stringify(await world.records());
  expect(records).toContain('| docker login -u me --password-stdin');
  expect(records).toContain('+ echo [REDACTED:');
  expect(records).not.toMatch(/plum|Otter/);
});
