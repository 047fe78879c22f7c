import os from 'node:os'
import path from 'node:path'

export function bridleHome(env: Record<string, string | undefined>): string {
  return path.resolve(env.BRIDLE_HOME || path.join(os.homedir(), '.bridle'))
}
