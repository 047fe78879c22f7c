import { BridleError } from '#core/errors'

const DESTINATION = /^((?:\w[\w.@-]*@)?)(?:(\w[\w.-]*)|\[([\da-f:]+)\])(?::(\d{1,5}))?$/i

/** Always this very text. A login shell, so that it has the person's PATH and keys. */
const REMOTE_COMMAND = 'exec "$SHELL" -l -c "exec bridle remote attach"'

const SETTINGS = [
  // No one is at a terminal to answer a prompt.
  'BatchMode=yes',
  'ConnectTimeout=15',
  // A link that died while the laptop slept is noticed within half a minute.
  'ServerAliveInterval=10',
  'ServerAliveCountMax=3',
  // What the person's config sets up for an interactive login.
  'RemoteCommand=none',
  'ClearAllForwardings=yes',
  'ForwardAgent=no',
  'ForwardX11=no',
]

/** What a person typed becomes one argument after `--`, and holds nothing that a ProxyCommand's shell would act on. */
export function sshArguments(host: string): string[] {
  const [, user, name, address, port] = DESTINATION.exec(host) ?? []
  if (user === undefined) {
    const forms =
      'Give HOST, USER@HOST or USER@HOST:PORT, or a name from ~/.ssh/config, where any other option belongs.'
    throw new BridleError('BAD_HOST', `${JSON.stringify(host)} is not a host. ${forms}`)
  }
  const options = [...SETTINGS, ...(port ? [`Port=${port}`] : [])].flatMap((setting) => ['-o', setting])
  return ['-T', ...options, '--', user + (name ?? address!), REMOTE_COMMAND]
}

/** Why ssh ended before the harness had greeted. It exits with 255 for its own errors, and else as the command did. */
export function sshFailure(host: string, exitCode: number | null, stderr: string): BridleError {
  const said = stderr.trim().split(/\s*\n/).slice(-3).join(' ')
  if (exitCode === 127) {
    const fix = 'Install it there, so that a login shell finds `bridle` and `node`.'
    return new BridleError('NOT_INSTALLED', `Bridle is not installed on ${host}. ${fix} (${said})`)
  }
  if (exitCode !== 255) return new BridleError('REMOTE_FAILED', `Bridle did not start on ${host}. ${said}`)
  const advice = /Host key verification failed/.test(said)
    ? ' Connect once with ssh in a terminal, to check its key.'
    : /Permission denied/.test(said)
      ? ' Bridle cannot ask for a password: add your key to ssh-agent, or share a connection with ControlMaster.'
      : ''
  return new BridleError('SSH_FAILED', `Cannot reach ${host}: ${said}${advice}`)
}
