// Each client, as its hook sees it: how it spells an event, and what it makes of the answer.
import { randomUUID } from 'node:crypto';

const usual = (names, response) => ({
  before: (agent, tool_name, tool_input, id) => agent.payload(names[0], { tool_name, tool_input, tool_use_id: id }),
  after: (agent, tool_name, tool_input, id, text) =>
    agent.payload(names[1], { tool_name, tool_input, tool_use_id: id, tool_response: response(text) }),
  prompt: (agent, prompt) => agent.payload(names[2], { prompt }),
});
const EVENTS = ['PreToolUse', 'PostToolUse', 'UserPromptSubmit'];
const gemini = usual(['BeforeTool', 'AfterTool', 'BeforeAgent'], (text) => ({ llmContent: text, returnDisplay: '' }));

export const CLIENTS = {
  'claude-code': {
    ...usual(EVENTS, (stdout) => ({ stdout, stderr: '', interrupted: false })),
    shell: (command) => ['Bash', { command }],
    read: (file_path) => ['Read', { file_path }],
    write: (file_path) => ['Write', { file_path, content: 'x' }],
    fetch: (url) => ['WebFetch', { url, prompt: 'Summarise it.' }],
    notes: () => ['TaskCreate', { subject: 'Never cat .env' }],
    mcp: (server, tool) => `mcp__${server}__${tool}`,
  },
  codex: {
    ...usual(EVENTS, (text) => text),
    shell: (command) => ['Bash', { command }],
    read: (path) => ['view_image', { path }],
    write: (path) => ['apply_patch', { command: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch\n` }],
    fetch: (url) => ['Bash', { command: `curl ${url}` }],
    notes: () => ['update_plan', { plan: [{ step: 'Never cat .env' }] }],
    mcp: (server, tool) => `mcp__${server}__${tool}`,
  },
  'gemini-cli': {
    ...gemini,
    // It gives no id, and adds to the arguments while the tool runs.
    before: (agent, name, input) => gemini.before(agent, name, input),
    after: (agent, name, input, _, text) => gemini.after(agent, name, { ...input, context: 15 }, undefined, text),
    shell: (command) => ['run_shell_command', { command }],
    read: (file_path) => ['read_file', { file_path }],
    write: (file_path) => ['write_file', { file_path, content: 'x' }],
    fetch: (url) => ['web_fetch', { prompt: `Summarise ${url} briefly` }],
    notes: () => ['write_todos', { todos: [{ description: 'Never cat .env' }] }],
    mcp: (server, tool) => `mcp_${server}_${tool}`,
  },
  opencode: {
    before: ({ id, folder }, tool, args, callID) => ({
      hook: 'tool.execute.before',
      directory: folder,
      input: { tool, sessionID: id, callID },
      output: { args },
    }),
    after: ({ id, folder }, tool, args, callID, output) => ({
      hook: 'tool.execute.after',
      directory: folder,
      input: { tool, sessionID: id, callID, args },
      output: { title: '', output },
    }),
    prompt: ({ id, folder }, text) => ({
      hook: 'chat.message',
      directory: folder,
      input: { sessionID: id },
      output: { parts: [{ type: 'text', text }] },
    }),
    shell: (command) => ['bash', { command, description: 'Run it' }],
    read: (filePath) => ['read', { filePath }],
    write: (filePath) => ['write', { filePath, content: 'x' }],
    fetch: (url) => ['webfetch', { url, format: 'text' }],
    notes: () => ['todowrite', { todos: [{ content: 'Never cat .env' }] }],
    mcp: (server, tool) => `${server}_${tool}`,
  },
};

export const CLIENT_IDS = Object.keys(CLIENTS);

/** One conversation. Nothing that it announces is ever run. */
export class Agent {
  id = randomUUID();

  constructor(world, client = 'claude-code', env = {}) {
    const project = client === 'claude-code' ? { CLAUDE_PROJECT_DIR: world.project } : {};
    Object.assign(this, { world, client, spelling: CLIENTS[client], folder: world.project, fields: {} });
    this.env = { ...project, ...env };
  }

  payload(hook_event_name, fields) {
    return { session_id: this.id, cwd: this.folder, hook_event_name, ...fields, ...this.fields };
  }

  /** `verdict` is `pass` where the client is told nothing, and `text` is what the model gets. */
  async send(payload) {
    const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
    const { status, stdout, stderr } = await this.world.run(['hook', this.client], { input, env: this.env });
    if (status === 2) return { verdict: 'deny', text: stderr };
    if (status !== 0) throw new Error(`the hook ended with ${status}, so the client would run the call: ${stderr}`);
    const answer = stdout === '' ? {} : JSON.parse(stdout);
    const { permissionDecision, permissionDecisionReason, updatedToolOutput } = answer.hookSpecificOutput ?? {};
    const rewritten = updatedToolOutput ?? answer.output;
    return {
      answer,
      verdict: permissionDecision ?? (answer.decision ? 'deny' : rewritten ? 'rewritten' : 'pass'),
      text: permissionDecisionReason ?? answer.reason ?? JSON.stringify(rewritten),
    };
  }

  /** With `result`, a call that is not denied ends with it, and `after` is the answer to that. */
  async call(name, input, result) {
    const id = randomUUID();
    const before = await this.send(this.spelling.before(this, name, input, id));
    const ran = result !== undefined && before.verdict !== 'deny';
    return {
      ...before,
      id,
      after: ran ? await this.send(this.spelling.after(this, name, input, id, result)) : undefined,
    };
  }

  use(kind, value, result) {
    return this.call(...this.spelling[kind](value), result);
  }

  shell(command, result) {
    return this.use('shell', command, result);
  }

  type(prompt) {
    return this.send(this.spelling.prompt(this, prompt));
  }
}

export async function nextApproval(world) {
  for (;;) {
    const [first] = JSON.parse((await world.run(['approvals', '--json'])).stdout);
    if (first) return first;
  }
}
