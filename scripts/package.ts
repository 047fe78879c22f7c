// Packages the app for this system and processor into release/. Arguments go to electron-builder.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

await import('./build.ts')

const url = process.env.BRIDLE_UPDATE_URL
if (url && !url.startsWith('https://')) throw new Error('BRIDLE_UPDATE_URL must start with https://.')
// A channel for each processor, since each is packaged on its own machine and their files would have one name.
const feed = url ? ['provider=generic', `url=${url}`, `channel=latest-${process.arch}`] : []
const builder = fileURLToPath(import.meta.resolve('electron-builder/cli.js'))
const args = ['--publish', 'never', ...feed.map((setting) => `-c.publish.${setting}`), ...process.argv.slice(2)]
// A secret that CI does not have arrives empty, and an empty certificate is taken for a path.
const env = Object.fromEntries(Object.entries(process.env).filter(([, value]) => value))
process.exitCode = spawnSync(process.execPath, [builder, ...args], { env, stdio: 'inherit' }).status ?? 1
