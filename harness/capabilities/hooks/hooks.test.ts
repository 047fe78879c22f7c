import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { call, type Script } from '#testing/scripted-model'

const done = { text: 'Done.' }
const on = (command: string, matcher?: string, more = {}) => ({
  matcher,
  hooks: [{ type: 'command', command, ...more }],
})
const record = on('cat >> "$CLAUDE_PROJECT_DIR/seen"')
const say = (output: object) => `echo '${JSON.stringify(output)}'`
const decide = (hookSpecificOutput: object) => say({ hookSpecificOutput })

async function withHooks(hooks: object, script: Script, file = '.claude/settings.json') {
  const harness = await testHarness({ script })
  writeFiles(harness.scratch.user, { [file]: JSON.stringify({ hooks }) })
  const agent = await harness.newAgent()
  const at = (name: string) => path.join(harness.cwd, name)
  const seen = () =>
    readFileSync(at('seen'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
  const outcomes = () => eventsOf(agent, 'hook/ran').map(({ outcome }) => outcome)
  return { ...harness, agent, at, seen, outcomes }
}

test("Claude Code's events come in order, with its names and payloads", async () => {
  const events =
    'SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure SubagentStart SubagentStop Stop SessionEnd'
  const script = [
    call('write', { path: 'a.txt', content: 'A' }),
    call('bash', { command: 'exit 3', timeout: 5 }),
    call('subagent', { prompt: 'Look.' }),
    { text: 'Seen.' },
    done,
  ]
  const { agent, at, seen, cwd, outcomes } = await withHooks(
    Object.fromEntries(events.split(' ').map((event) => [event, [record]])),
    script,
  )
  await ask(agent, 'Work.')
  await agent.dispose()
  expect(seen()).toMatchObject([
    { hook_event_name: 'SessionStart', source: 'startup', session_id: agent.id, cwd, permission_mode: 'default' },
    { hook_event_name: 'UserPromptSubmit', prompt: 'Work.' },
    { hook_event_name: 'PreToolUse', tool_name: 'Write', tool_input: { file_path: at('a.txt'), content: 'A' } },
    { hook_event_name: 'PostToolUse', tool_response: { filePath: at('a.txt'), success: true } },
    { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'exit 3', timeout: 5000 } },
    { hook_event_name: 'PostToolUseFailure', error: '[exit code 3]' },
    { hook_event_name: 'PreToolUse', tool_name: 'Agent' },
    { hook_event_name: 'SubagentStart', session_id: agent.id, agent_id: expect.any(String) },
    { hook_event_name: 'SubagentStop', last_assistant_message: 'Seen.' },
    { hook_event_name: 'PostToolUse' },
    { hook_event_name: 'Stop', stop_hook_active: false, last_assistant_message: 'Done.' },
    { hook_event_name: 'SessionEnd', reason: 'other' },
  ])
  expect(readFileSync(seen()[0].transcript_path, 'utf8')).toMatch(/"content":"Work."[^]*"text":"Done."/)
  expect(outcomes()).toEqual([])
})

test("Codex's hooks see an edit as a patch, and a failed command after its use", async () => {
  const script = [
    call('write', { path: 'a.txt', content: 'A\n' }),
    call('edit', { path: 'a.txt', old_string: 'A', new_string: 'B' }),
    call('bash', { command: 'exit 1' }),
    done,
  ]
  const hooks = { PreToolUse: [{ ...record, matcher: '^Edit$' }], PostToolUse: [{ ...record, matcher: 'Bash' }] }
  const { agent, seen } = await withHooks(hooks, script, '.codex/hooks.json')
  await ask(agent)
  expect(seen()).toMatchObject([
    { tool_name: 'apply_patch', tool_input: { command: '*** Begin Patch\n*** Add File: a.txt\n+A\n*** End Patch' } },
    { tool_input: { command: '*** Begin Patch\n*** Update File: a.txt\n@@\n-A\n+B\n*** End Patch' } },
    { tool_name: 'Bash', tool_response: '[exit code 1]', turn_id: expect.any(String), model: expect.any(String) },
  ])
})

test('exit 2 blocks whatever another hook allows, by any route; other failures and timeouts only show', async () => {
  const PreToolUse = [
    on('echo No touching >&2; exit 2', 'Bash', { if: 'Bash(touch *)' }),
    on(decide({ permissionDecision: 'allow' })),
    on('exit 1', 'Write'),
    on('sleep 60', 'Write', { timeout: 0.1 }),
  ]
  const script = [
    call('bash', { command: 'true && touch a' }),
    call('terminal', { command: 'touch a' }),
    call('bash', { command: 'echo touch' }),
    call('write', { path: 'b', content: '' }),
    done,
  ]
  const { agent, at, outcomes } = await withHooks({ PreToolUse }, script)
  await ask(agent)
  expect(toolResults(agent).map(({ errorCode }) => errorCode)).toEqual(['DENIED', 'DENIED', undefined, undefined])
  expect(toolResults(agent)[0]!.text).toContain('No touching')
  expect([existsSync(at('a')), existsSync(at('b'))]).toEqual([false, true])
  expect(outcomes()).toEqual(['blocked', 'blocked', 'failed', 'failed'])
})

test('a hook can rewrite a call, ask about it, and comment on its result', async () => {
  const hooks = {
    PreToolUse: [
      on(decide({ updatedInput: { file_path: 'moved' } }), 'Write'),
      on(decide({ permissionDecision: 'ask' }), 'Read'),
    ],
    PostToolUse: [on(say({ decision: 'block', reason: 'Lint fails.' }), 'Edit|Write')],
  }
  const { agent, at } = await withHooks(hooks, [
    call('write', { path: 'a', content: 'A' }),
    call('read', { path: 'moved' }),
    done,
  ])
  await ask(agent)
  expect([existsSync(at('a')), readFileSync(at('moved'), 'utf8')]).toEqual([false, 'A'])
  expect(toolResults(agent)).toMatchObject([
    { text: expect.stringContaining('[hook] Lint fails.') },
    { errorCode: 'DENIED' },
  ])
})

test('a hook can answer an approval, but cannot widen the sandbox', async () => {
  const wide = { command: 'true', request: { network: true, reason: 'To install.' } }
  const hooks = { PermissionRequest: [on(decide({ decision: { behavior: 'allow' } }))] }
  const { ctx, agent } = await withHooks(hooks, [call('bash', { command: 'true' }), call('bash', wide), done])
  ctx.approvals.setPreset(agent, 'careful')
  await ask(agent)
  expect(toolResults(agent).map(({ errorCode }) => errorCode)).toEqual([undefined, 'DENIED'])
})

test('a blocked prompt never reaches the model, and context does', async () => {
  const hooks = {
    SessionStart: [on('echo On main.', 'startup')],
    UserPromptSubmit: [on('grep -q hunter2 && exit 2; echo It is Monday.')],
  }
  const { agent, model } = await withHooks(hooks, [done])
  expect((await ask(agent, 'It is hunter2.'))!.error!.code).toBe('HOOK_BLOCKED')
  await ask(agent)
  expect(model.requests).toHaveLength(1)
  expect(model.requests[0]!.raw).toMatch(/On main[^]*It is Monday/)
  expect(model.requests[0]!.raw).not.toContain('hunter2')
})

test('a Stop hook sends the agent back, but not for ever; continue: false ends the turn', async () => {
  const once = await withHooks(
    { Stop: [on(`grep -q '"stop_hook_active":true' || { echo Run the tests >&2; exit 2; }`)] },
    [done, done],
  )
  expect(await ask(once.agent)).toEqual({ outcome: 'completed' })
  expect(once.model.requests[1]!.messages.at(-1)!.content).toContain('Run the tests')

  const always = await withHooks({ Stop: [on('exit 2')] }, () => done)
  expect((await ask(always.agent))!.error!.code).toBe('HOOK_STOPPED')

  const halted = await withHooks({ PostToolUse: [on(say({ continue: false, stopReason: 'Enough.' }))] }, [
    call('glob', { pattern: '*' }),
  ])
  expect((await ask(halted.agent))!.error!.message).toContain('Enough.')
})

test('hooks hear of a request that waits, and of compaction', async () => {
  const hooks = {
    PreToolUse: [on(decide({ permissionDecision: 'ask' }))],
    Notification: [{ ...record, matcher: 'permission_prompt' }],
    PreCompact: [{ ...record, matcher: 'manual' }],
    SessionStart: [on('echo Use tabs.', 'compact')],
  }
  const long = { text: 'word '.repeat(30_000) }
  const { ctx, agent, seen, model } = await withHooks(hooks, [call('glob', { pattern: '*' }), long, long, done])
  ctx.person.attend(ctx)
  const turn = ask(agent)
  await vi.waitFor(() => expect(seen()).toMatchObject([{ notification_type: 'permission_prompt' }]), {
    timeout: 20_000,
  })
  ctx.person.answer(ctx.person.pending()[0]!.id, { allow: 'once' })
  await turn
  await ask(agent)
  await ctx.commands.run(agent, '/compact')
  await ask(agent)
  await agent.dispose()
  expect(seen()[1]).toMatchObject({ hook_event_name: 'PreCompact', trigger: 'manual' })
  expect(model.requests.map(({ raw }) => raw.includes('Use tabs.'))).toEqual([false, false, false, true])
})

test('a hook from home stays in the sandbox until the project is trusted', async () => {
  const { ctx, agent, cwd, scratch } = await withHooks({ Stop: [on('touch "$HOME/outside"')] }, [done, done])
  const outside = path.join(scratch.user, 'outside')
  await ask(agent)
  expect(existsSync(outside)).toBe(false)
  expect(eventsOf(agent, 'hook/ran')).toMatchObject([
    { outcome: 'failed', text: expect.stringContaining('bridle trust') },
  ])
  ctx.trust.grantForNow(cwd)
  await ask(agent)
  expect(existsSync(outside)).toBe(true)
})

test("a project's hooks run only while they and their scripts are as they were trusted", async () => {
  const { ctx, agent, cwd, at, outcomes } = await withHooks({}, () => done)
  writeFiles(cwd, {
    '.codex/config.toml': '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "sh .codex/hooks/a"\n',
    '.codex/hooks/a': 'echo >> ran',
  })
  await ask(agent)
  expect([existsSync(at('ran')), outcomes()]).toEqual([false, ['skipped']])
  ctx.trust.grant(cwd, ctx.trust.status(cwd).digest)
  await ask(agent)
  writeFiles(cwd, { '.codex/hooks/a': 'echo other >> ran' })
  await ask(agent)
  expect(readFileSync(at('ran'), 'utf8')).toBe('\n')
})

test('a mistake in a file stops the turn and keeps the message; what cannot be run is named', async () => {
  const { agent, scratch, model, outcomes } = await withHooks({ PreToolUse: [on('true', '(')] }, [done])
  expect((await ask(agent, 'Keep this.'))!.error!.message).toMatch(/settings.json: a matcher/)
  const hooks = { TeammateIdle: [on('true')], Stop: [{ hooks: [{ type: 'prompt', prompt: 'Done?' }] }] }
  writeFiles(scratch.user, { '.claude/settings.json': `\uFEFF${JSON.stringify({ hooks })}` })
  agent.wake()
  await agent.idle()
  expect(model.requests[0]!.raw).toContain('Keep this.')
  expect(outcomes()).toEqual(['skipped', 'skipped'])
})
