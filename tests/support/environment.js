const vm = require('node:vm');
const { TestEnvironment } = require('jest-environment-node');

/** In a context of Node's, each look at a global leaves JavaScript. Bound like this, the simulations run much quicker. */
module.exports = class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    vm.runInContext(
      'const { Array, Float64Array, JSON, Map, Math, Number, Object, Set, String } = globalThis;',
      this.context,
    );
  }
};
