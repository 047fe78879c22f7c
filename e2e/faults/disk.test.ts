import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { linkSync, readFileSync, rmSync, writeFileSync, readdirSync } from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { cliWorld } from '#testing/cli'
import { endProcess } from '#testing/launch'
import { BRIDLE_BIN } from '#testing/programs'
import { call, type Script } from '#testing/scripted-model'
import { amount, bridle, dice, failsWith, IS_LINUX, join, patience, soon } from './support.ts'

const PRIVATE = ['--user', '--map-root-user', '--mount']
const canMount = IS_LINUX && spawnSync('unshare', [...PRIVATE, 'true']).status === 0

/** `bridle web`, with its home and its project on disks of 4 MB that only it can see. */
async function onSmallDisks(script: Script) {
  const { scratch, env, cwd } = await cliWorld(script)
  const mount = 'for each in "$1" "$2"; do mount -t tmpfs -o size=4m none "$each" || exit; done; shift 2; exec "$@"'
  const args = [...PRIVATE, 'sh', '-c', mount, 'sh', scratch.home, cwd, process.execPath, BRIDLE_BIN, 'web']
  const child = spawn('unshare', args, { env, stdio: ['ignore', 'pipe', 'inherit'] })
  onTestFinished(() => endProcess(child, 'SIGKILL'))
  const [line] = await once(createInterface(child.stdout), 'line')
  const inside = (...parts: string[]) => path.join(`/proc/${child.pid}/root`, ...parts)
  /** Leaves `spare` bytes, and returns the function that frees the rest. */
  function fill(folder: string, spare = 0) {
    writeFileSync(inside(folder, 'spare'), Buffer.alloc(spare))
    expect(() => writeFileSync(inside(folder, 'filler'), Buffer.alloc(5e6))).toThrow(/ENOSPC/)
    rmSync(inside(folder, 'spare'))
    return () => rmSync(inside(folder, 'filler'))
  }
  return { ...(await join(/http:\S+/.exec(line)![0])), scratch, cwd, inside, fill }
}

describe.runIf(canMount)('on a real disk', () => {
  test('a full home stops the turn with its cause, and the session goes on once there is room', patience, async () => {
    const roll = dice()
    for (let round = 0; round < amount(1, 12); round++) {
      let count = 0
      let isEndless = false
      const { client, scratch, cwd, inside, fill } = await onSmallDisks(() =>
        isEndless
          ? {
              text: 'Words. '.repeat(500),
              ...call(
                ...(
                  [
                    ['write', { path: `${++count}.txt`, content: 'x' }],
                    ['bash', { command: `echo > ${count}.log` }],
                  ] as [string, object][]
                )[roll(2)]!,
              ),
            }
          : { text: 'Done.' },
      )
      const { id } = await client.call('sessions.create', { cwd })
      const turn = async () => (
        await client.call('agents.send', { id, text: 'Go.' }),
        client.call('agents.wait', { id })
      )
      await turn()
      const free = fill(scratch.home, 100_000 + roll(400_000))
      isEndless = true
      expect(await turn()).toMatchObject({ outcome: 'failed', error: { code: 'DISK_FULL' } })
      await expect(client.call('viewState.set', { key: 'draft', value: 'x'.repeat(1e6) })).rejects.toMatchObject({
        code: 'DISK_FULL',
      })
      // Closing must not throw away what could not be stored.
      const { length } = await client.call('sessions.get', { id })
      await expect(client.call('agents.close', { id })).rejects.toMatchObject({ code: 'DISK_FULL' })

      free()
      isEndless = false
      expect(await turn()).toMatchObject({ outcome: 'completed' })
      await client.call('agents.close', { id })
      const events: { seq: number; type: string }[] = []
      client.subscribe('sessions.watch', { id }, (update) => events.push(...update.events), expect.unreachable)
      const [found] = await client.call('sessions.search', { text: 'Done' })
      expect(found!.session.id).toBe(id)
      expect(events.length).toBeGreaterThan(length)
      expect(events.map(({ seq }) => seq)).toEqual([...events.keys()])
      expect(events.filter(({ type }) => type === 'turn/end')[1]).toMatchObject({ data: { outcome: 'failed' } })
      expect(events.filter(({ type }) => type === 'tool/start').length).toBeGreaterThanOrEqual(
        readdirSync(inside(cwd)).length,
      )
    }
  })

  test('a full project disk fails the edit, and leaves the file as it was', async () => {
    const grow = { old_string: 'mark', new_string: 'x'.repeat(20_000) }
    const script = ['plain', 'linked'].flatMap((name) => [
      call('read', { path: name }),
      call('edit', { path: name, ...grow }),
    ])
    const { client, cwd, inside, fill } = await onSmallDisks([
      ...script,
      call('write', { path: 'new', content: 'x' }),
      { text: '.' },
    ])
    for (const name of ['plain', 'linked']) writeFileSync(inside(cwd, name), 'mark and more')
    linkSync(inside(cwd, 'linked'), inside(cwd, 'link'))
    fill(cwd)
    const { id } = await client.call('sessions.create', { cwd })
    const codes: unknown[] = []
    client.subscribe(
      'sessions.watch',
      { id },
      ({ events }) => {
        for (const { type, data } of events) if (type === 'tool/result') codes.push(data.message.errorCode)
      },
      expect.unreachable,
    )
    await client.call('agents.send', { id, text: 'Go.' })
    await expect.poll(() => codes, soon).toEqual([undefined, 'DISK_FULL', undefined, 'DISK_FULL', 'DISK_FULL'])
    expect(readdirSync(inside(cwd)).sort()).toEqual(['filler', 'link', 'linked', 'plain'])
    for (const name of ['plain', 'linked']) expect(readFileSync(inside(cwd, name), 'utf8')).toBe('mark and more')
  })

  test('a read-only home is named as the cause, before the model is asked', async () => {
    const world = await cliWorld([{ text: 'Hi.' }])
    const { scratch, env, cwd, model } = world
    await bridle(['run', 'Go.'], world)
    const mount = 'mount --bind "$1" "$1" && mount -o remount,bind,ro "$1" && shift && exec "$@"'
    for (const BRIDLE_HOME of [scratch.home, path.join(scratch.home, 'new')]) {
      const args = [...PRIVATE, 'sh', '-c', mount, 'sh', scratch.home, process.execPath, BRIDLE_BIN, 'run', 'Go.']
      const child = spawn('unshare', args, { env: { ...env, BRIDLE_HOME }, cwd })
      const [[code], stderr] = await Promise.all([once(child, 'close'), text(child.stderr)])
      expect({ code, stderr }).toEqual(failsWith('STORAGE_READ_ONLY'))
    }
    expect(model.requests).toHaveLength(1)
  })
})
