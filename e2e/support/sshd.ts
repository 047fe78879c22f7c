import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, mkdirSync, readFileSync } from 'node:fs'
import net, { type AddressInfo } from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { endProcess, startBridle } from './launch.ts'
import { BRIDLE_BIN, findOnPath, findSshd } from './programs.ts'
import { makeScratch, scratchEnv, writeFiles } from './scratch.ts'

async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/**
 * A real OpenSSH server on loopback, whose user has a scratch home with Bridle installed. With `PATH`, `ssh` reads a
 * scratch config, in which that machine is `devbox`.
 */
export async function startRemoteMachine(modelUrl: string) {
  const scratch = makeScratch()
  const at = (name: string) => path.join(scratch.root, name)
  const port = await freePort()
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)])
  const env = scratchEnv(scratch, modelUrl)
  const exported = ['BRIDLE_HOME', 'DEEPSEEK_API_KEY', 'DEEPSEEK_BASE_URL'].map((name) => `export ${name}=${env[name]}`)
  writeFiles(scratch.root, {
    sshd_config: `ListenAddress 127.0.0.1:${port}\nHostKey ${at('host')}\nAuthorizedKeysFile ${at('user.pub')}
      PidFile none\nStrictModes no\nPermitUserRC no\nAuthenticationMethods publickey\nSetEnv HOME=${scratch.user}\n`,
    ssh_config: `Host *\nHostName 127.0.0.1\nPort ${port}\nUser ${os.userInfo().username}\nIdentityFile ${at('user')}
      IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile ${at('known_hosts')}\nGlobalKnownHostsFile none\n`,
    known_hosts: `[127.0.0.1]:${port} ${readFileSync(at('host.pub'), 'utf8')}`,
    'laptop/ssh': `#!/bin/sh\necho $$ > ${at('ssh.pid')}\nexec ${findOnPath('ssh')} -F ${at('ssh_config')} "$@"\n`,
    'installed/bridle': `#!/bin/sh\nexec ${process.execPath} ${BRIDLE_BIN} "$@"\n`,
    'person/.profile': [
      `printf 'Welcome!\\nNo newline'`,
      `PATH=${at('installed')}:/usr/bin:/bin`,
      ...exported,
      '',
    ].join('\n'),
    'person/.zprofile': '. ~/.profile\n',
  })
  for (const program of ['laptop/ssh', 'installed/bridle']) chmodSync(at(program), 0o755)
  // Run as root, sshd wants the empty folder that its service would have made.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 })
  const sshd = spawn(findSshd()!, ['-D', '-e', '-f', at('sshd_config')], { stdio: ['ignore', 'ignore', 'pipe'] })
  let log = ''
  await new Promise((resolve, reject) => {
    sshd.stderr.on('data', (text) => (log += text).includes('Server listening') && resolve(undefined))
    sshd.on('close', () => reject(new Error(log)))
  })
  const bridle = (...args: string[]) => startBridle(args, env).done
  return {
    ...scratch,
    PATH: `${at('laptop')}${path.delimiter}${process.env.PATH}`,
    bridle,
    /** Ends the newest ssh, as a lost network would. */
    cutLink: () => process.kill(Number(readFileSync(at('ssh.pid'), 'utf8')), 'SIGKILL'),
    async close() {
      await endProcess(sshd, 'SIGTERM')
      await bridle('remote', 'stop')
      scratch.remove()
    },
  }
}
