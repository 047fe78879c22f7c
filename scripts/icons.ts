// Draws resources/icons from the window's logo. Run it when that changes.
import { readFileSync, writeFileSync } from 'node:fs'
import { Transformer } from '@napi-rs/image'

const logo = readFileSync('renderer/ui/logo.svg', 'utf8')

function draw(name: string, size: number, margin = 0): void {
  const box = `width="${size}" height="${size}" viewBox="${-margin} ${-margin} ${32 + 2 * margin} ${32 + 2 * margin}"`
  const image = Transformer.fromSvg(logo.replace('viewBox="0 0 32 32"', box))
  writeFileSync(`resources/icons/${name}.png`, image.resize(size, size).pngSync())
}

for (const size of [32, 64, 128, 256, 512]) draw(`${size}x${size}`, size)
// Apple's grid has a shape of 824 points on a canvas of 1024.
draw('mac', 1024, (32 * 100) / 824)
