import { spawnSync } from 'node:child_process'
import { chmodSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { makeScratch, writeFiles } from '#testing/scratch'
import { installCommand } from './command.ts'

vi.mock('electron', () => ({ app: { isPackaged: true } }))

test.runIf(process.platform === 'linux')(
  'an AppImage’s command runs what is inside it, and replaces only itself',
  async () => {
    const scratch = makeScratch()
    onTestFinished(() => (vi.unstubAllEnvs(), scratch.remove()))
    const programs = {
      "it's $here.AppImage": `#!/bin/sh\n[ "$1" = --appimage-mount ] && echo ${scratch.root}/mounted && exec sleep 600`,
      'mounted/resources/bin/bridle': '#!/bin/sh\nprintf "[%s]" "$@"; cat; exit 3',
    }
    writeFiles(scratch.root, programs)
    for (const name of Object.keys(programs)) chmodSync(path.join(scratch.root, name), 0o755)
    vi.stubEnv('HOME', scratch.user).stubEnv('APPIMAGE', path.join(scratch.root, "it's $here.AppImage"))

    await installCommand()
    const file = await installCommand()
    // It would time out if the mount, which holds the error stream, were left behind.
    const { status, stdout, error } = spawnSync(file, ['run', 'a b'], {
      input: 'in',
      encoding: 'utf8',
      timeout: 30_000,
    })
    expect({ status, stdout, error }).toEqual({ status: 3, stdout: '[run][a b]in' })

    writeFiles(scratch.user, { '.local/bin/bridle': 'another' })
    await expect(installCommand()).rejects.toThrow('is another program')
    expect(readFileSync(file, 'utf8')).toBe('another')
  },
)
