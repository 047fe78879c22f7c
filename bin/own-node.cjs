const { optionalDependencies } = require('../package.json')

/** The path of the Node 24 that was installed with Bridle, if there is one for this system. */
module.exports = function ownNode() {
  const system = `-${process.platform.replace('32', '')}-${process.arch}`
  const name = Object.keys(optionalDependencies).find((each) => each.endsWith(system))
  try {
    return require.resolve(`${name}/bin/${process.platform === 'win32' ? 'node.exe' : 'node'}`)
  } catch {
    return undefined
  }
}
