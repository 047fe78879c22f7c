import { spawn, type ChildProcess } from 'node:child_process'
import { connect } from '#api/client'
import type { Channel } from '#api/contract'
import { onLines } from '#api/lines'
import { BridleError, describeError } from '#core/errors'
import { version } from '../../../package.json'
import { MAX_UNSENT_BYTES, type Served } from '../served.ts'
import { parseGreeting } from './greeting.ts'
import { sshArguments, sshFailure } from './ssh.ts'

const GREETING_SECONDS = 60
const STDERR_TAIL = 2000

interface Link extends Channel {
  /** Resolves once a harness of this version has greeted. */
  ready: Promise<void>
  closed: Promise<void>
  close(): void
}

/** The standing harness of another machine. Each client gets an ssh of its own, which ends with it. */
export class RemoteHarness implements Served {
  readonly host: string
  readonly #args: string[]
  readonly #env: NodeJS.ProcessEnv
  readonly #running = new Set<ChildProcess>()

  constructor(host: string, env: NodeJS.ProcessEnv) {
    this.host = host
    this.#args = sshArguments(host)
    this.#env = env
  }

  /** Starts the harness there if need be, and puts `folders` on its project list. Throws why it cannot. */
  async prepare(folders: string[] = []): Promise<void> {
    const link = this.#open()
    const client = connect(link)
    void link.closed.then(client.close)
    try {
      await link.ready
      for (const path of folders) await client.call('projects.add', { path })
    } finally {
      link.close()
    }
  }

  /** The first message to the client is empty once the link is up, or else says why it is not. */
  serve(channel: Channel, hangUp: () => void): () => void {
    const link = this.#open()
    channel.onMessage(link.send)
    link.onMessage(channel.send)
    void link.ready
      .then(
        () => '',
        (error: unknown) => describeError(error).message,
      )
      .then(channel.send)
      .then(() => link.closed)
      .then(hangUp)
    return link.close
  }

  close(): void {
    for (const ssh of this.#running) ssh.kill()
  }

  #open(): Link {
    const { host } = this
    const ssh = spawn('ssh', this.#args, { env: this.#env, windowsHide: true })
    this.#running.add(ssh)
    const [ready, closed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
    const close = (): void => {
      ssh.kill()
      // A ProxyCommand or a ControlPersist master may hold the pipes for longer.
      for (const pipe of [ssh.stdin, ssh.stdout, ssh.stderr]) pipe.destroy()
    }
    const fail = (code: string, message: string): void => {
      ready.reject(new BridleError(code, message))
      close()
    }
    const patience = setTimeout(fail, GREETING_SECONDS * 1000, 'REMOTE_FAILED', `Bridle did not answer on ${host}.`)
    let [stderr, greeted, listener] = ['', false, (_line: string): void => {}]
    function onLine(line: string): void {
      if (greeted) return listener(line)
      const theirs = parseGreeting(line)?.version
      if (!theirs) return
      clearTimeout(patience)
      greeted = theirs === version
      if (greeted) return ready.resolve()
      const fix = 'Install the same version on both. After an update there, run `bridle remote stop` on it.'
      fail('VERSION_MISMATCH', `${host} runs Bridle ${theirs}, and this is ${version}. ${fix}`)
    }
    onLines(ssh.stdout, onLine, MAX_UNSENT_BYTES)
    ssh.stdout.on('error', close)
    // A failed write means that ssh has ended, and its exit says why.
    ssh.stdin.on('error', () => {})
    ssh.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL)))
    ssh.on('error', ({ message }) => fail('NO_SSH', `Cannot run ssh (${message}). Install the OpenSSH client.`))
    ssh.on('close', (exitCode) => {
      clearTimeout(patience)
      this.#running.delete(ssh)
      ready.reject(sshFailure(host, exitCode, stderr))
      closed.resolve()
    })
    return {
      ready: ready.promise,
      closed: closed.promise,
      close,
      send: (text) => void ssh.stdin.write(`${text}\n`),
      onMessage: (next) => void (listener = next),
    }
  }
}
