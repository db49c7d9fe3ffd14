import { windowsLanguageOf } from '../shell/windows-signs.ts';
import type { Effects } from '../types.ts';
import { ScriptReader } from './script-reader.ts';

/** Reads a line of PowerShell or cmd, also one that only starts either of them. */
export function readWindowsCommand(text: string, effects: Effects): void {
  new ScriptReader(text, effects).read(text, windowsLanguageOf(text));
}
