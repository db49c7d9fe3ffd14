import { afterAll, expect, test } from 'vitest';
import { createScratch } from '../guards/scratch.ts';

const { judge, remove } = createScratch();
afterAll(remove);

const TOOLS = [
  (input) => ['interact_with_process', { pid: 7, input }],
  (chars) => ['write_stdin', { session_id: 7, chars }],
  (keys) => ['send_keys', { session: 'work', keys }],
  (text) => ['send_input', { pid: 7, text }],
];

test.each([
  ['DROP TABLE users;', 'sql-destructive'],
  ['.headers on\ndelete from users;\n', 'sql-destructive'],
  ['sqlite3 shop.db\rDROP TABLE users;\r', 'sql-destructive'],
  ['BEGIN; UPDATE users SET admin = 1; COMMIT;', 'sql-destructive'],
  ['git push --force origin main\n', 'git-destructive'],
  ['\x03cat .env\r', 'sensitive-path'],
  ['.shell cat .env', 'sensitive-path'],
  ['\\! cat .env', 'sensitive-path'],
  ['!cat .env', 'sensitive-path'],
  ['print(open(".env").read())', 'sensitive-path'],
  ['import shutil; shutil.rmtree("<home>")', 'destructive-shell'],
  ['require("fs").rmSync("<home>", { recursive: true })', 'destructive-shell'],
  ['FLUSHALL', 'resource-destructive'],
  ['db.dropDatabase()', 'resource-destructive'],
])('typing %j is stopped', (text, ruleId) => {
  for (const call of TOOLS) expect(judge(call(text)).stops).toContain(ruleId);
});

test.each([
  'y\n',
  '\x03',
  '.tables',
  'SELECT count(*) FROM users WHERE age > 3;',
  'DELETE FROM users WHERE id = 3;',
  "INSERT INTO notes (body) VALUES ('DROP TABLE users');",
  'truncate -s 0 app.log',
  'print("rm -rf is dangerous")',
  'df = pd.read_csv("data.csv")\ndf.drop(columns=["a"])',
  "cat > down.sql <<'END'\nDROP TABLE users;\nEND\n",
])('typing %j passes', (text) => {
  for (const call of TOOLS) expect(judge(call(text)).stops).toEqual([]);
});

test('a statement sent as a command is read too', () => {
  expect(judge(['write_to_terminal', { command: 'DROP TABLE users;' }]).stops).toEqual(['sql-destructive']);
  expect(judge('sqlite3 shop.db\nDROP TABLE users;\n').stops).toEqual(['sql-destructive']);
  expect(judge('git commit -m "Tidy\n\nDrop table users"').stops).toEqual([]);
});

test('keys for a page are text', () => {
  expect(judge(['send_keys', { by: 'id', value: 'query', text: 'DROP TABLE users;' }]).stops).toEqual([]);
});
