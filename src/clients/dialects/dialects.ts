import { CLAUDE_CODE } from './claude-code.ts';
import { CODEX } from './codex.ts';
import { COPILOT_CLI } from './copilot-cli.ts';
import { CURSOR } from './cursor.ts';
import type { Dialect } from './dialect.ts';
import { GEMINI_CLI } from './gemini-cli.ts';
import { OPENCODE } from './opencode.ts';

export const DIALECTS: readonly Dialect[] = [CLAUDE_CODE, CODEX, GEMINI_CLI, OPENCODE, CURSOR, COPILOT_CLI];
