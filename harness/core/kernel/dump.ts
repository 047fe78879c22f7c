import path from 'node:path'
import { stringify } from 'yaml'
import { composeTree, listNames, type ConfigSources, type Row } from './rows.ts'

/** A profile and every preset as one valid patch, each row under a comment that names the layers that set it. */
export function dumpConfig(sources: ConfigSources, profile: string): string {
  const layerName = (file: string): string =>
    file.startsWith(sources.resources + path.sep) ? path.relative(sources.resources, file) : file
  const format = ({ id, plugin, config, disabled, layers }: Row, prefix: string): string =>
    `# ${layers.map(layerName).join(' < ')}\n${stringify([{ id: prefix + id, plugin, config, disabled }])}`
  return [
    composeTree(sources, 'profile', profile).rows.map((row) => format(row, '')),
    ...listNames(sources, 'preset').map((preset) =>
      composeTree(sources, 'preset', preset).rows.map((row) => format(row, `${preset}/`)),
    ),
  ]
    .map((rows) => rows.join(''))
    .join('\n')
}
