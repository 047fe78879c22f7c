import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import type { SandboxPolicy } from './policy.ts'
import type { Environment, Program } from './process/owned.ts'

const SECRET_NAME =
  /SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|TOKEN(?!IZER)|(^|_)(KEYS?|PASS|PAT|AUTH|COOKIE|DSN|JWT|WEBHOOK)(_|$)|._PWD$|^(BW|OP)_SESSION/i
const SECRET_VALUE =
  /:\/\/[^/\s@]*:[^/\s@]+@|-----BEGIN [A-Z ]*PRIVATE KEY|^(sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA)[\w-]{16,}/
/** Git refuses to run if one of its numbered settings is missing, and an agent's socket is only a path. */
const HARMLESS_NAME = /^(GIT_CONFIG_KEY_\d+|SSH_AUTH_SOCK)$/

const CACHES = {
  XDG_CACHE_HOME: '.',
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-berry',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-mod',
  CCACHE_DIR: 'ccache',
}
/** Tools that look under XDG_CACHE_HOME for downloads that they cannot make again without the network. */
const DOWNLOADS = {
  PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright',
  CYPRESS_CACHE_FOLDER: 'Cypress',
  COREPACK_HOME: 'node/corepack',
}

export function withoutSecrets(env: Environment): Environment {
  const isSecret = (name: string, value = ''): boolean =>
    (SECRET_NAME.test(name) && !HARMLESS_NAME.test(name)) || SECRET_VALUE.test(value)
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !isSecret(name, value)))
}

/** For backends with no private /tmp: Java ignores TMPDIR. */
export function withJavaTemp<P extends Program>(policy: SandboxPolicy, program: P): P {
  const options = `"-Djava.io.tmpdir=${policy.tempDir}" ${program.env.JAVA_TOOL_OPTIONS ?? ''}`
  return { ...program, env: { ...program.env, JAVA_TOOL_OPTIONS: options.trim() } }
}

export const npmrcWithoutSecrets = (policy: SandboxPolicy): string => path.join(policy.outputDir, 'npmrc')

/** Creates the policy's private folders, and returns the environment that points programs at them. */
export function prepareEnvironment(policy: SandboxPolicy, inherited: Environment): Environment {
  const { tempDir, cacheDir, outputDir } = policy
  const caches = policy.mode === 'read-only' ? path.join(tempDir, 'cache') : cacheDir
  for (const folder of [tempDir, cacheDir, outputDir]) fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
  const home = inherited.HOME ?? os.homedir()
  const env: Environment = {
    ...inherited,
    BRIDLE_SANDBOX: policy.mode,
    TMPDIR: tempDir,
    TMP: tempDir,
    TEMP: tempDir,
  }
  for (const [name, folder] of Object.entries(CACHES)) env[name] = path.join(caches, folder)
  for (const [name, folder] of Object.entries(DOWNLOADS)) {
    const existing = path.join(inherited.XDG_CACHE_HOME ?? path.join(home, '.cache'), folder)
    if (fs.existsSync(existing)) env[name] ??= existing
  }
  // Go can fill its private module cache from the user's, with no network.
  const modules = path.join(inherited.GOMODCACHE ?? path.join(home, 'go/pkg/mod'), 'cache/download')
  if (fs.existsSync(modules))
    env.GOPROXY = `${pathToFileURL(modules).href},${env.GOPROXY ?? 'https://proxy.golang.org,direct'}`

  // ~/.npmrc is hidden for its tokens, but it also names the registry.
  const npmrc = path.join(home, '.npmrc')
  const settings = fs.existsSync(npmrc) ? fs.readFileSync(npmrc, 'utf8').split(/\r?\n/) : []
  const harmless = settings.filter(
    (line) => /^\s*(@[\w.-]+:)?[a-z-]+\s*=/.test(line) && !/^\s*(key|otp)\b|:\/\/[^/]*@/.test(line),
  )
  const [copy, content] = [npmrcWithoutSecrets(policy), harmless.join('\n')]
  if (!fs.existsSync(copy) || fs.readFileSync(copy, 'utf8') !== content) fs.writeFileSync(copy, content)
  if (!policy.rules.some((rule) => rule.path === npmrc && rule.access !== 'none')) env.npm_config_userconfig = copy
  return env
}
