import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { alsoAsking, type ToolCall, type Verdict } from '#core/tools/tool'
import type { Approvals } from './approvals.ts'
import { plainCommands } from './commands.ts'
import { APPROVAL_POLICIES, loggedPolicy, PERMISSION_PRESETS, type ApprovalPolicy, type Decided } from './events.ts'
import { RuleBook } from './rule-book.ts'
import { coveringRules, proposeRules, subjectOf } from './rules.ts'

type Outcome = Omit<Decided, 'callId' | 'needs'>

const Answer = z.union([
  z.object({ allow: z.enum(['once', 'session', 'project']) }),
  z.object({ allow: z.literal(false), comment: z.optional(z.string().check(z.maxLength(20_000))) }),
])

const GO_ON = 'Do not retry it or work around it. Go on without it, and say in your answer what was needed.'

function verdictOf({ allowed, by, comment }: Outcome): Verdict {
  if (allowed) return { decision: 'allow' }
  const reasons: Partial<Record<Decided['by'], string>> = {
    'no-one': `This call needs approval, and no one was asked because no one is there to answer. ${GO_ON}`,
    policy: `This call needs approval, and no one was asked because this session is set never to ask. ${GO_ON}`,
    person: comment ? `The person refused this call, and said: ${comment}` : `The person refused this call. ${GO_ON}`,
  }
  return { decision: 'deny', reason: reasons[by] ?? 'The turn was stopped before the person answered.' }
}

export default definePlugin({
  inject: ['agents', 'person', 'sandbox', 'sessions', 'shell', 'state'],
  config: z.strictObject({
    policy: z._default(z.enum(APPROVAL_POLICIES), 'on-request'),
    /** What the policy `always` asks about, besides tools with a terminal or a diff card. */
    alwaysAsk: z._default(z.array(z.string()), ['run_code']),
  }),
  apply(ctx, config) {
    const { person, sandbox, shell } = ctx
    const book = new RuleBook(ctx.agents, ctx.state)
    const policy = (agent: Agent): ApprovalPolicy =>
      book.rootOf(agent).session.project(loggedPolicy)?.policy ?? config.policy

    async function decide(call: ToolCall, needs: Decided['needs']): Promise<Outcome> {
      const { agent, tool, input } = call
      const subject = await subjectOf(call, shell.dialect)
      function byRule(): Outcome | undefined {
        const known = book.rulesOf(agent)
        const found = needs.map((need) => coveringRules(known, subject, need))
        return found.every((rules) => rules !== undefined)
          ? { allowed: true, by: 'rule', rules: found.flat() }
          : undefined
      }
      const covered = byRule()
      if (covered) return covered
      if (policy(agent) === 'never') return { allowed: false, by: 'policy' }

      const rules = proposeRules(subject, needs)
      const details = {
        callId: call.id,
        tool: tool.name,
        card: tool.card,
        title: tool.title(input),
        input,
        needs,
        rules,
      }
      // The answer to another agent's request can add a rule that settles this one.
      const settled = new AbortController()
      const stopListening = ctx.on('approvals/rules', () => {
        if (byRule()) settled.abort()
      })
      const answer = await person
        .ask(agent, 'approval', details, Answer, AbortSignal.any([call.signal, settled.signal]))
        .catch(() => 'withdrawn' as const)
        .finally(stopListening)
      if (answer === 'withdrawn') return (!call.signal.aborted && byRule()) || { allowed: false, by: 'stop' }
      if (!answer) return { allowed: false, by: 'no-one' }
      if (!answer.allow) return { allowed: false, by: 'person', comment: answer.comment?.trim() || undefined }
      if (answer.allow === 'once' || rules.length === 0) return { allowed: true, by: 'person', scope: 'once' }
      for (const rule of rules) book.add(agent, answer.allow, rule)
      ctx.emit('approvals/rules')
      return { allowed: true, by: 'person', scope: answer.allow, rules }
    }

    ctx.sessions.define(ctx, ['approval/rule-added'])
    ctx.sessions.define(ctx, ['approval/policy', 'approval/rule-revoked'], { standing: true })
    ctx.sessions.define(ctx, ['approval/decided'], { ignorable: true })

    ctx.on('tools/pre-execute', async ({ agent, tool, input }, next) => {
      if (policy(agent) !== 'always') return next()
      const { id, input: typed } = input as Record<string, unknown>
      const onlyLooks = tool.card === 'terminal' ? id && !typed : tool.parallel?.(input)
      const acts =
        tool.card === 'terminal' ||
        tool.card === 'diff' ||
        tool.readOnly === false ||
        config.alwaysAsk.includes(tool.name)
      const reason = 'This session asks before every command and change.'
      return alsoAsking(await next(), acts && !onlyLooks ? [{ kind: 'call', reason }] : [])
    })

    ctx.on('tools/approve', async (call, needs) => {
      const outcome = await decide(call, needs)
      call.agent.session.append('approval/decided', { callId: call.id, needs, ...outcome })
      return verdictOf(outcome)
    })

    ctx.on('agent/created', ({ session }) => {
      const isNew = !session.project(loggedPolicy) && !session.header.parentId
      if (isNew && config.policy !== 'on-request') session.append('approval/policy', { policy: config.policy })
    })

    sandbox.addGrantSource(ctx, (agent) =>
      book
        .rulesOf(agent)
        .flatMap(({ need, tool, prefix }) =>
          tool || prefix || need.kind === 'call' || need.kind === 'host' ? [] : need,
        ),
    )

    ctx.provide('approvals', {
      defaults: { mode: sandbox.defaultMode, policy: config.policy },
      setPreset(agent, name) {
        const preset = PERMISSION_PRESETS[name]
        if (book.rootOf(agent) !== agent) {
          throw new BridleError('INHERITED', 'A subagent has the permissions of the agent that started it.')
        }
        sandbox.setMode(agent, preset.mode)
        if (policy(agent) !== preset.policy) agent.session.append('approval/policy', { policy: preset.policy })
      },
      rules: () => book.list(),
      revoke(id) {
        book.revoke(id)
        sandbox.recheck()
        ctx.emit('approvals/rules')
      },
      allowInAdvance: (rules) => void book.inAdvance.push(...rules),
      addRuleSource: (owner, source) => void book.sources.add(owner, crypto.randomUUID(), source),
      async prefixOf(command) {
        const [words, ...more] = (await plainCommands(command, shell.dialect)) ?? []
        if (words && more.length === 0) return words
        throw new BridleError('BAD_RULE', `"${command}" is not the start of one plain command, such as "npm install".`)
      },
    } satisfies Approvals)
  },
})
