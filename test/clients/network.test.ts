import { expect, test } from 'vitest';
import { HOST, serveCompany } from '../remote/company.ts';
import { greet, serveSessions } from '../remote/support.ts';
import { textResult } from '../support/wire.ts';
import { World } from '../support/world.ts';
import { filesOf } from './homes.ts';

const url = `https://${HOST}/mcp`;

// Each client gives a server none of these variables, but for those that its entry asks for.
test.each([
  [
    '.gemini/settings.json',
    JSON.stringify({ mcpServers: { web: { httpUrl: url, headers: { 'X-Docs-Key': '${DOCS_KEY:-}' } } } }),
    ({ env }, shell) => Object.entries(env).map(([name, value]) => [name, shell[/\w+/.exec(value)[0]] ?? '']),
  ],
  [
    '.codex/config.toml',
    `[mcp_servers.web]\nurl = "${url}"\nenv_http_headers = { X-Docs-Key = "DOCS_KEY" }\n`,
    ({ env_vars }, shell) => env_vars.map((name) => [name, shell[name]]),
  ],
])("a company's network passes through protect, and none of it into %s", async (path, original, handedOver) => {
  const world = new World();
  const server = await serveSessions(world);
  const company = await serveCompany(world, server.origin, { sticky: true });
  world.write(path, original);
  const { stdout } = await world.run(['protect', '--yes', '--no-hooks'], { env: company.env });
  expect(stdout + world.read(path)).not.toMatch(/orchard|127\.0\.0\.1|\.pem/);

  const { body } = filesOf(world)[0].entries[0];
  const env = Object.fromEntries(handedOver(body, company.env));
  const { client } = await greet(world, body.args.slice(body.args.indexOf('wrap') + 1), { env });
  expect((await client.call('lookup')).result).toEqual(textResult('ok'));
  expect(server.seen[0].headers).not.toHaveProperty('x-docs-key');
  await world.run(['unprotect', '--yes']);
  expect(world.read(path)).toBe(original);

  // Protected on another network, it gets them from the next run.
  await world.run(['protect', '--yes', '--no-hooks']);
  expect(world.read(path)).not.toContain('HTTPS_PROXY');
  await world.run(['protect', '--yes', '--no-hooks'], { env: company.env });
  expect(filesOf(world)[0].entries[0].body).toEqual(body);
  await world.run(['unprotect', '--yes']);
  expect(world.read(path)).toBe(original);
});
