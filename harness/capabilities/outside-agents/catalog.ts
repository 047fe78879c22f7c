import * as z from 'zod/mini'

const agentSettings = z.strictObject({
  enabled: z.optional(z.boolean()),
  name: z.optional(z.string()),
  command: z.optional(z.array(z.string()).check(z.minLength(1))),
  env: z.optional(z.record(z.string(), z.string())),
  /** The starts of the names of the secret variables that it may have. */
  passEnv: z.optional(z.array(z.string().check(z.minLength(1)))),
  /** One of the agent's own permission modes. */
  mode: z.optional(z.string()),
})
type AgentSettings = z.infer<typeof agentSettings>

export type AgentSpec = AgentSettings & {
  id: string
  name: string
  command: string[]
  install?: string
  limits: string
}

/** Each mode is the one in which the agent asks the person. Its default may be to let a model decide. */
const KNOWN: Record<string, Omit<AgentSpec, 'id'>> = {
  'claude-code': {
    name: 'Claude Code',
    command: ['claude-agent-acp'],
    install: 'npm install -g @agentclientprotocol/claude-agent-acp',
    passEnv: ['ANTHROPIC_', 'CLAUDE_'],
    mode: 'default',
    limits: 'It asks before edits and most commands, unless its own settings allow them.',
  },
  codex: {
    name: 'Codex',
    command: ['codex-acp'],
    install: 'npm install -g @agentclientprotocol/codex-acp',
    passEnv: ['OPENAI_', 'CODEX_'],
    mode: 'workspace-write',
    limits: 'Its own sandbox lets it read any file and write in the project, and it asks for more.',
  },
}

export const agentsSection = z
  .record(z.string().check(z.regex(/^(?!fresh$|fork$)[a-z][a-z0-9-]{0,39}$/)), agentSettings)
  .check(
    z.refine(
      (all) => Object.entries(all).every(([id, { command }]) => command ?? Object.hasOwn(KNOWN, id)),
      'an agent other than claude-code and codex needs `command`',
    ),
  )

export function allAgents(configured: Record<string, AgentSettings> = {}): AgentSpec[] {
  return Object.keys({ ...KNOWN, ...configured }).map((id) => {
    const spec = { id, name: id, command: [], ...KNOWN[id], ...configured[id] }
    const isAsKnown = spec.limits && spec.mode === KNOWN[id]?.mode
    return { ...spec, limits: isAsKnown ? spec.limits! : 'It decides for itself what to ask you about.' }
  })
}
