import { isDeepStrictEqual } from 'node:util'
import type { State } from '#capabilities/state/state'
import type { Agent } from '#core/agent/agent'
import type { Agents } from '#core/agent/agents'
import { BridleError } from '#core/errors'
import { Registry } from '#core/kernel/registry'
import { sessionRules, type KeptRule, type Rule } from './events.ts'

const KEY = 'rule:'

/** Where rules are kept: a session's in its log, a project's in Bridle's home, where no agent can write one. */
export class RuleBook {
  readonly inAdvance: Rule[] = []
  readonly sources = new Registry<(project: string) => Rule[]>('rule source')
  readonly #agents: Agents
  readonly #state: State

  constructor(agents: Agents, state: State) {
    this.#agents = agents
    this.#state = state
  }

  rootOf(agent: Agent): Agent {
    return this.#agents.lineage(agent)[0]
  }

  rulesOf(agent: Agent): Rule[] {
    const { project: own, session } = this.rootOf(agent)
    const ofProject = this.#ofProjects().flatMap(({ project, rule }) => (project === own ? rule : []))
    const elsewhere = [...this.sources.visible().values()].flatMap((source) => source(own))
    return [...this.inAdvance, ...session.project(sessionRules).values(), ...ofProject, ...elsewhere]
  }

  list(): KeptRule[] {
    // A forked child's log has a copy of its parent's rules, which counts for nothing.
    const roots = this.#agents.list().filter(({ session }) => !session.header.parentId)
    const ofSessions = roots.flatMap(({ id: sessionId, project, session }) =>
      Array.from(session.project(sessionRules), ([id, rule]) => ({
        id: `${sessionId}/${id}`,
        rule,
        project,
        sessionId,
      })),
    )
    return [...this.#ofProjects(), ...ofSessions]
  }

  add(agent: Agent, scope: 'session' | 'project', rule: Rule): void {
    const { project, session } = this.rootOf(agent)
    const id = crypto.randomUUID()
    if (scope === 'session') session.append('approval/rule-added', { id, rule })
    else if (!this.#ofProjects().some((kept) => kept.project === project && isDeepStrictEqual(kept.rule, rule))) {
      this.#state.set(KEY + id, { project, rule })
    }
  }

  revoke(id: string): void {
    const kept = this.list().find((each) => each.id === id)
    if (!kept) throw new BridleError('NO_RULE', `There is no rule "${id}". See \`bridle rules\`.`)
    if (!kept.sessionId) return this.#state.set(KEY + id, undefined)
    this.#agents.get(kept.sessionId)!.session.append('approval/rule-revoked', { id: id.split('/')[1]! })
  }

  /** Read each time, so that a rule revoked in another process ends here too. */
  #ofProjects(): KeptRule[] {
    return this.#state.entries(KEY).map(([id, kept]) => ({ id, ...(kept as Omit<KeptRule, 'id'>) }))
  }
}
