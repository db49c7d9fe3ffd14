// The words that the set-up commands' flags take.
export const FAILURES = ['risk', 'invalid-config', 'unprotected', 'builtin-unguarded'] as const;
export const STARTER_NAMES = ['default', 'strict', 'mcp-server'] as const;
