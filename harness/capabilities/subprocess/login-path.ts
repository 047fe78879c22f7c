import os from 'node:os'
import { text } from 'node:stream/consumers'
import type { Environment } from './subprocess.ts'

const TIMEOUT_MS = 10_000
const MARK = '--bridle-path--'

/** The PATH of the person's interactive login shell, then what is left of ours. If that shell fails, ours. */
export async function loginPath(env: Environment): Promise<string | undefined> {
  const { spawnUnconfined } = await import('#native-sandbox/index')
  // `printenv` and not `$PATH`, which fish would join with spaces. The mark skips what start-up files print.
  const script = `echo ${MARK}; printenv PATH`
  try {
    const argv = [env.SHELL ?? os.userInfo().shell ?? '/bin/sh', '-i', '-l', '-c', script]
    const shell = await spawnUnconfined({ argv, cwd: env.HOME ?? '/', env, mergeOutput: true })
    const timer = setTimeout(() => void shell.kill(), TIMEOUT_MS)
    shell.stderr.resume()
    const found = (await text(shell.stdout)).split(`${MARK}\n`)[1]?.split('\n')[0]
    clearTimeout(timer)
    void shell.kill()
    return found ? [...new Set(`${found}:${env.PATH ?? ''}`.split(':').filter(Boolean))].join(':') : env.PATH
  } catch {
    return env.PATH
  }
}
