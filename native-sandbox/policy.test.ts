import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { defaultPolicy } from './default-policy.ts'
import { prepareEnvironment, withoutSecrets } from './environment.ts'
import { seatbeltArguments } from './macos/profile.ts'
import { realPath } from './paths.ts'
import { denialOf, writablePaths } from './policy.ts'
import { probe } from './probe.ts'
import { spawnUnconfined } from './process/unconfined.ts'

function machine(files = {}) {
  const root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'bridle-policy-')))
  onTestFinished(() => fs.rmSync(root, { recursive: true }))
  const at = (name) => path.join(root, name)
  execFileSync('git', ['init', '-q', at('home/project')])
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true })
    fs.writeFileSync(at(name), content)
  }
  const base = {
    mode: 'workspace-write',
    workspace: at('home/project'),
    bridleHome: at('home/.bridle'),
    userHome: at('home'),
    owner: 'a',
  }
  const policy = (options) => defaultPolicy({ ...base, ...options })
  const allowed = (access, names, options) =>
    names.filter((name) => !denialOf(policy(options), realPath(at(name)), access))
  return { at, policy, allowed }
}

test('whatever redirects git is protected, in nested repositories too', () => {
  const config = '[core]\r\n\tHooksPath = ".husky/_" # set by husky\r\n[include]\r\n\tpath = ../shared.gitconfig\r\n'
  const { allowed } = machine({ 'home/project/.git/config': config })
  const closed = [
    '.husky/pre-commit',
    'shared.gitconfig',
    '.git/commondir',
    'a/b/.git/hooks/x',
    'a/b/.git',
    '.git/modules/m/config',
  ]
  const open = ['.gitignore', '.github/config', 'src/hooks/config', '.git/info/exclude', 'AGENTS.md']
  const inProject = (names) => names.map((name) => `home/project/${name}`)
  expect(allowed('write', inProject([...closed, ...open]))).toEqual(inProject(open))
})

test('with the home folder as workspace, keys stay hidden and start-up files protected', () => {
  const { at, allowed } = machine()
  const options = { workspace: at('home') }
  expect(allowed('read', ['home/.ssh/id', 'home/.bridle/bridle.db', 'home/.bashrc'], options)).toEqual(['home/.bashrc'])
  expect(allowed('write', ['home/.bashrc', 'home/.gitconfig', 'home/.bridle/skills/x', 'home/notes'], options)).toEqual(
    ['home/notes'],
  )
})

test("a workspace inside Bridle's home opens nothing else there", () => {
  const { at, allowed } = machine()
  const names = ['home/.bridle/worktrees/one/file', 'home/.bridle/worktrees/two/file', 'home/.bridle/settings.yaml']
  expect(allowed('read', names, { workspace: at('home/.bridle/worktrees/one') })).toEqual(names.slice(0, 1))
})

test('a project cannot widen its policy with links or a .git file', () => {
  const { at, allowed } = machine({ 'home/.ssh/id': '', 'home/other/.git': 'gitdir: ../project/.git' })
  fs.symlinkSync(at('home/.ssh'), at('home/other/.claude'), 'junction')
  const options = { workspace: at('home/other') }
  expect(allowed('read', ['home/.ssh/id', 'home/other/.claude/id'], options)).toEqual([])
  expect(allowed('write', ['home/project/.git/HEAD'], options)).toEqual([])
})

test('a link that a command makes diverts neither a grant nor the folder of its branch', () => {
  const { at, allowed } = machine({ 'outside/folder/file': '' })
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args], { cwd: at('home/project') })
  fs.symlinkSync(at('outside'), at('home/project/.bridle'), 'junction')
  const grants = [{ kind: 'path', path: at('home/project/.bridle'), access: 'write' }]
  expect(allowed('write', ['outside/folder/file'], { grants })).toEqual([])

  git('commit', '-q', '--allow-empty', '-m', 'first')
  git('worktree', 'add', '-q', '-b', 'mine/work', at('linked'))
  fs.symlinkSync(at('outside'), at('home/project/.git/refs/heads/mine/link'), 'junction')
  fs.writeFileSync(at('home/project/.git/worktrees/linked/HEAD'), 'ref: refs/heads/mine/link/folder/work\n')
  const writable = writablePaths(
    defaultPolicy({
      mode: 'workspace-write',
      workspace: at('linked'),
      bridleHome: at('home/.bridle'),
      owner: 'a',
      pinBranch: (_, head) => head,
    }),
  )
  expect(writable.map((folder) => realPath(folder))).not.toContain(at('outside/folder'))
})

test('secrets are known by name or by value', () => {
  const secrets =
    'OPENAI_API_KEY GH_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD npm_config__authToken SENTRY_DSN'.split(' ')
  const plain = Object.fromEntries(
    'PATH PWD OLDPWD GIT_AUTHOR_NAME KEYBOARD TOKENIZERS_PARALLELISM XDG_SESSION_TYPE'
      .split(' ')
      .map((name) => [name, 'x']),
  )
  const env = {
    ...plain,
    ...Object.fromEntries(secrets.map((name) => [name, 'x'])),
    DATABASE_URL: 'postgres://me:pw@db/app',
  }
  expect(withoutSecrets(env)).toEqual(plain)
})

test('npm keeps its registry and loses its tokens', () => {
  const npmrc =
    'registry=https://npm.example\r\n@corp:registry=https://corp.example\r\n//npm.example/:_authToken=abc\r\n_auth=abc\r\n'
  const { at, policy } = machine({ 'home/.npmrc': npmrc })
  const env = prepareEnvironment(policy(), { HOME: at('home') })
  expect(fs.readFileSync(env.npm_config_userconfig, 'utf8')).toBe(
    'registry=https://npm.example\n@corp:registry=https://corp.example',
  )
})

test('a path reaches Seatbelt as a parameter, never as part of the profile', () => {
  const { at, policy } = machine()
  const workspace = at('home/a") (allow default) ("')
  const args = seatbeltArguments(policy({ workspace }), false)
  expect(args.at(-1)).toMatch(/^\(version 1\)\n\(deny default\)/)
  expect(args.at(-1)).not.toContain('allow default')
  expect(args.some((arg) => arg.endsWith(`=${workspace}`))).toBe(true)
})

test('the probe rejects a backend that confines nothing', async () => {
  const openCell = () => ({ spawn: (_, spec) => spawnUnconfined(spec), close: async () => {} })
  await expect(probe({ openCell })).rejects.toThrow('was not denied')
})
