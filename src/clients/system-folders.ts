// Where an administrator sets a client up, on Linux, macOS and Windows. The patterns are those of the clients' table.

export const SYSTEM_FOLDERS = {
  claude: ['/etc/claude-code', '/Library/Application Support/ClaudeCode', '$ProgramFiles/ClaudeCode'],
  codex: ['/etc/codex', '$ProgramData/OpenAI/Codex'],
  copilot: ['/etc/github-copilot', '/Library/Application Support/GitHubCopilot', '$ProgramFiles/GitHubCopilot'],
  gemini: ['/etc/gemini-cli', '/Library/Application Support/GeminiCli', '$ProgramData/gemini-cli'],
  opencode: ['/etc/opencode', '/Library/Application Support/opencode', '$ProgramData/opencode'],
} as const;

export const CLAUDE_MANAGED = inEach(SYSTEM_FOLDERS.claude, 'managed-settings.d/*.json', 'managed-settings.json');
export const CLAUDE_PROJECT = ['.claude/settings.local.json', '.claude/settings.json'];
export const CODEX_REQUIRED = inEach(SYSTEM_FOLDERS.codex, 'requirements.toml');

export function inEach(folders: readonly string[], ...names: readonly string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
}
