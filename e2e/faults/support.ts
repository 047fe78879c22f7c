import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { expect, onTestFinished } from 'vitest'
import { WebSocket } from 'ws'
import { connect } from '#api/client'
import { socketAddress } from '#api/web-address'
import { SqliteStore } from '#capabilities/persistence/sqlite-store'
import { endProcess, startBridle, startWeb } from '#testing/launch'
import type { Scratch } from '#testing/scratch'

type Env = Record<string, string | undefined>

export const IS_LONG = Boolean(process.env.FAULTS_LONG)
export const SEED = Number(process.env.FAULTS_SEED ?? 1)
export const IS_LINUX = process.platform === 'linux'
export const amount = (brief: number, long: number) => (IS_LONG ? long : brief)
export const patience = { timeout: amount(120_000, 7_200_000) }
export const soon = { timeout: 30_000 }

/** Whole numbers below a bound, the same for the same seed. */
export function dice(seed = SEED) {
  let state = seed
  return (below: number) =>
    Math.floor(((state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32) * below)
}

export const bridle = (args: string[], { env, cwd }: { env: Env; cwd: string }) => startBridle(args, env, cwd).done

/** Every stored log, by session. */
export function logsIn(home: string) {
  const store = new SqliteStore(home)
  try {
    return new Map(store.list().map(({ id }) => [id, store.read(id)]))
  } finally {
    store.close()
  }
}

/** The command lines of the processes that have a scratch folder in their environment. Linux only. */
export function processesOf({ root }: Scratch): string[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const read = (name: string) => readFileSync(`/proc/${Number(pid)}/${name}`, 'utf8')
      return read('environ').includes(root) ? `${pid} ${read('cmdline').replaceAll('\0', ' ').slice(0, 200)}` : []
    } catch {
      return []
    }
  })
}

export async function join(address: string) {
  const { url, secret } = socketAddress(address)
  const socket = new WebSocket(url, secret, { maxPayload: 0 })
  await once(socket, 'open')
  const client = connect({
    send: (text) => socket.send(text),
    onMessage: (listener) => socket.on('message', (data: Buffer) => listener(data.toString())),
  })
  socket.on('close', () => client.close()).on('error', () => {})
  return { socket, client }
}

/** The built `bridle web`, and a client of it. */
export async function host(env: Env) {
  const { child, url } = await startWeb([], env)
  onTestFinished(() => endProcess(child, 'SIGKILL'))
  return { child, url, ...(await join(url)) }
}

export const failsWith = (code: string) => ({ code: 1, stderr: expect.stringMatching(`^bridle: .*\\[${code}\\]\n$`) })
