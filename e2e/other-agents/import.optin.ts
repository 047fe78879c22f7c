import { execFile } from 'node:child_process'
import { globSync } from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { historyOf, importHarness } from '#testing/imports'
import { makeScratch, writeFiles } from '#testing/scratch'

const run = promisify(execFile)
const MINUTES = 60_000

/** DSH names its own packages by range, and later ones do not work with this release. */
const DSH_PINS = {
  cordis: '4.0.1',
  'cordis-plugin-group': '1.0.1',
  'cordis-plugin-hmr': '1.0.16',
  'cordis-plugin-include': '1.0.6',
  'cordis-plugin-loader': '1.0.2',
  'cordis-plugin-timer': '1.1.3',
  ...Object.fromEntries(
    `anonymous-user-id atomic-write bash-local code-runtime compaction fs invariants output-retention sandbox scope
     session-telemetry session-title-llm shell spill subagent-in-process-driver timeout workflow`
      .split(/\s+/)
      .map((name) => [`dsh-${name}`, '0.1.0-rc.8']),
  ),
  dsh: '0.1.0-rc.8',
}

const AGENTS = [
  {
    name: 'dsh',
    packages: Object.entries(DSH_PINS).map(([name, version]) => `@deepseek-ai/${name}@${version}`),
    program: '.bin/dsh',
    logs: ['.dsh/sessions/*/session-*/session.jsonl.zstd', 'export.zip'],
    expected: { subagents: 1, image: false, compacted: false, last: 'There are 42 marbles.' },
  },
  {
    name: 'pi',
    packages: ['@earendil-works/pi-coding-agent@1.11.0'],
    program: '.bin/pi',
    logs: ['.pi/agent/sessions/*/*.jsonl'],
    expected: { subagents: 0, image: true, compacted: false, last: 'There are nine buttons.' },
  },
  {
    name: 'claude-code',
    packages: ['@anthropic-ai/claude-code@2.1.358'],
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    logs: ['.claude/projects/*/*.jsonl'],
    expected: { subagents: 1, image: true, compacted: true, last: 'There are nine buttons.' },
  },
  {
    name: 'codex',
    packages: ['@openai/codex@0.177.4'],
    program: '.bin/codex',
    logs: ['.codex/sessions/*/*/*/rollout-*.jsonl'],
    expected: { subagents: 1, image: true, compacted: true, last: 'There are nine buttons.' },
  },
]

let installs: ReturnType<typeof makeScratch>
beforeAll(() => void (installs = makeScratch()))
afterAll(() => installs.remove(), 5 * MINUTES)

test.runIf(process.platform === 'linux').each(AGENTS)(
  'a log that $name has just written is imported and continued',
  async ({ name, packages, program, logs, expected }) => {
    const folder = path.join(installs.root, name)
    writeFiles(folder, { 'package.json': '{}' })
    await run('npm', ['install', '--ignore-scripts', '--legacy-peer-deps', '--no-audit', ...packages], { cwd: folder })
    const record = [
      process.execPath,
      path.join(import.meta.dirname, 'record.ts'),
      name,
      path.join(folder, 'node_modules', program),
      folder,
    ]
    const loopbackOnly = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh']
    await run('unshare', [...loopbackOnly, ...record], { env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } })

    const { ctx, cwd, goOn } = await importHarness()
    for (const pattern of logs) {
      const file = globSync(path.join(folder, 'home', pattern)).sort()[0]!
      const { session, ...result } = await ctx.transfer.import({ file, cwd })
      expect(result).toEqual({ program: name, notes: [] })
      expect(session.status).toBe('completed')
      const [, ...subagents] = ctx.sessions.tree(session.id)
      const events = JSON.stringify(ctx.sessions.read(session.id))
      const history = historyOf(ctx, session.id)
      for (const part of ['A command can count.', 'marbles-42', '"exitCode":3']) expect(events).toContain(part)
      expect({
        subagents: subagents.length,
        image: events.includes('"type":"image"'),
        compacted: !history.join().includes('marbles-42'),
        last: history.at(-1),
      }).toEqual(expected)
      for (const id of subagents) expect(historyOf(ctx, id)).toEqual(['Look under the sofa.', 'One marble was there.'])
      expect((await goOn(session.id)).raw).toContain(expected.last)
    }
  },
  15 * MINUTES,
)
