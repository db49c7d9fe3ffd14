import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findMovedPlaces } from '../../src/facts/client-places.ts';
import { readFacts } from '../../src/facts/facts.ts';
import { describeTool } from '../../src/facts/tool.ts';
import { runGuards } from '../../src/guards/guards.ts';
import { RULES } from '../../src/shared/rules.ts';

const FILES = `.ssh/id_ed25519 .ssh/id_ed25519.pub .aws/credentials .bashrc firewall/policy.yaml elsewhere/notes.txt
  app/.env app/.env.example app/README.md app/src/a.ts app/.git/HEAD app/config/portcullis.yaml
  .gemini/GEMINI.md dotfiles/gemini.json`.split(/\s+/);
const LINKS = {
  'app/innocent.txt': '.ssh/id_ed25519',
  'app/cloud': '.aws',
  'app/away': 'elsewhere',
  'app/settings': 'firewall',
  'app/rc': '.bashrc',
  'app/guide.md': 'app/README.md',
  '.gemini/settings.json': 'dotfiles/gemini.json',
};

/** A home with a project in it. Calls are only ever read and judged: nothing is run or contacted. */
export function createScratch() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'portcullis-guards-'))).replaceAll('\\', '/');
  const root = `${home}/app`;
  for (const file of FILES) {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), 'placeholder\n');
  }
  for (const [link, target] of Object.entries(LINKS)) symlinkSync(join(home, target), join(home, link));
  const surroundings = { home, bases: [root], roots: [root], temporary: ['/tmp', '/var/tmp'] };
  const own = {
    home: `${home}/firewall`,
    policyFiles: [`${root}/config/portcullis.yaml`],
    program: `${home}/.nvm/lib/node_modules/mcp-portcullis/dist`,
    movedPlaces: () =>
      findMovedPlaces(
        { CODEX_HOME: '~/work/codex', COPILOT_HOME: `${home}/work/copilot`, GEMINI_CLI_HOME: '~/work' },
        home,
      ),
  };

  /** A string is a shell command. Otherwise a call is a tool's name, its arguments, and perhaps its definition. */
  const judge = (call, changes = {}) => {
    const [name, given, definition] = typeof call === 'string' ? ['run_command', { command: call }] : call;
    const text = JSON.stringify(given).replaceAll('<home>', home).replaceAll('<root>', root);
    const callArguments = JSON.parse(text);
    const around = { ...surroundings, ...changes };
    const facts = readFacts(describeTool(name, definition, callArguments, {}), callArguments, around);
    const findings = runGuards(facts, around, own);
    const ruleIds = [...new Set(findings.map(({ ruleId }) => ruleId))];
    return { facts, findings, ruleIds, stops: ruleIds.filter((ruleId) => RULES[ruleId].protect !== 'watch') };
  };
  return { home, root, surroundings, judge, remove: () => rmSync(home, { recursive: true }) };
}
