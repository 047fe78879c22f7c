import { existsSync } from 'node:fs'
import path from 'node:path'
import { run } from './run.ts'
import { ensureSystemPackages } from './system-packages.ts'

const TOOLS = 'ruff==0.17.8 mypy==2.5.0'
const SDK = 'harness/sdk/python'
const CONFIG = `${SDK}/pyproject.toml`

const isWindows = process.platform === 'win32'
const cache = path.join('node_modules', '.cache', 'python')
const python = path.join(cache, isWindows ? 'Scripts/python.exe' : 'bin/python')

if (!existsSync(python)) {
  ensureSystemPackages()
  run(`${isWindows ? 'python' : 'python3'} -m venv ${cache}`)
}
run(`${python} -m pip install --quiet --disable-pip-version-check ${TOOLS}`)
await import('./python-types.ts')
run(`${python} -m ruff check --quiet --no-cache --config ${CONFIG} harness`)
run(`${python} -m ruff format --quiet --no-cache --check --config ${CONFIG} ${SDK}`)
run(`${python} -m mypy --no-error-summary --cache-dir ${cache}/mypy --config-file ${CONFIG} ${SDK}`)
