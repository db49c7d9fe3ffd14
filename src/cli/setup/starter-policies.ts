import { DEFAULT_POLICY } from '../../policy/default-policy.ts';
import type { STARTER_NAMES } from './words.ts';

const HEAD = `# This project's Portcullis policy. Once trusted, it replaces your own for servers that start in this folder.
# After an edit, run:  portcullis trust
# Try it with:         portcullis check read_file '{"path":".env"}'
`;

const STRICT = `
# strict also stops what is only doubtful, such as a path outside the project, and masks secrets in replies.
mode: strict
root: .

# Folders besides the project in which the agent may work.
# allowlist:
#   paths: [../shared]

# The most specific pattern decides. The built-in guards apply whatever it says.
profiles:
  default:
    tools:
      read: allow
      write: approve
      exec: approve
      fetch: approve
      mcp-destructive: deny
      "*": approve
      # "github:get_*": allow
`;

const MCP_SERVER = `
# For servers that should never run a command or destroy anything. Reading and writing files pass, unless a
# built-in guard objects; anything else waits for you.
mode: protect
default_action: allow

# The first matching rule of each policy decides, and a deny from any policy wins.
policies:
  - name: no-commands
    match: { tool: [exec] }
    rules: [{ action: deny, message: Servers in this project may not run commands }]

  - name: nothing-destructive
    match: { tool: [mcp-destructive] }
    rules: [{ action: deny, message: Servers in this project may not delete or destroy }]

  - name: no-credentials
    match: { tool: [read, write] }
    rules:
      - action: deny
        when: { path_matches: ["**/.ssh/**", "**/.aws/**", "**/.kube/**", "**/.docker/**", "**/.gnupg/**"] }
        message: This folder holds credentials

  - name: no-system-files
    match: { tool: [write] }
    rules:
      - action: deny
        when: { path_matches: ["/etc/**", "/private/etc/**", "/usr/**", "/bin/**", "/sbin/**", "/var/lib/**", "/var/log/**"] }
        message: This folder belongs to the system

  - name: network
    match: { tool: [fetch] }
    rules:
      - action: deny
        when:
          domain_matches:
            [ngrok.io, "*.ngrok.io", "*.ngrok-free.app", webhook.site, "*.webhook.site",
             pipedream.net, "*.pipedream.net", requestbin.com, "*.requestbin.com"]
        message: This host collects whatever is sent to it
      # - { action: allow, when: { domain_matches: [docs.example.com] } }
      - action: ask

  # mcp is the category of a tool that fits no other.
  - name: everything-else
    match: { tool: [mcp-dangerous, mcp] }
    rules: [{ action: ask }]
`;

export const STARTERS: Readonly<Record<(typeof STARTER_NAMES)[number], string>> = {
  default: HEAD + DEFAULT_POLICY.replace(/^(#.*\n)+/, ''),
  strict: HEAD + STRICT,
  'mcp-server': HEAD + MCP_SERVER,
};
