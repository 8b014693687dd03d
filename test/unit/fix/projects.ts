// One small shop in each language. Its test adds_the_tax fails, as in the recorded output of its runner.

export const jest = {
  run: 'jest',
  command: 'npm test',
  files: {
    'package.json': JSON.stringify({ scripts: { test: 'jest', build: 'tsc' }, dependencies: { a: '1' } }),
    'src/lib.js': 'exports.tax = (net) => {\n  return net + 16;\n};\n',
    'test/cart.test.js':
      "const lib = require('../src/lib');\n\ndescribe('cart', () => {\n  it('adds the tax', () => {\n    expect(lib.tax(103)).toBe(119);\n  });\n});\n",
  },
};

export const pytest = {
  run: 'pytest',
  command: 'python -m pytest',
  files: {
    'pyproject.toml': '[project]\nname = "shop"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    'lib.py': 'import os, sys\n\ndef tax(net):\n    return net + 16\n',
    'test_cart.py':
      'import lib, pytest\nclass TestCart:\n    def test_adds_the_tax(self):\n        assert lib.tax(103) == 119\n',
  },
};

export const go = {
  run: 'go-test',
  command: 'go test ./cart',
  files: {
    'go.mod': 'module shop\n',
    'cart/cart.go': 'package cart\n\nfunc Tax(net int) int {\n\treturn net + 16\n}\n',
    'cart/cart_test.go':
      'package cart\nimport "testing"\nfunc TestAddsTheTax(t *testing.T) {\n\tif got := Tax(103); got != 119 {\n\t\tt.Errorf("tax = %d", got)\n\t}\n}\n',
  },
};

export const cargo = {
  run: 'cargo',
  command: 'cargo test',
  files: {
    'Cargo.toml': '[package]\nname = "shop"\n',
    'src/lib.rs':
      'pub fn tax(net: u32) -> u32 {\n    net + 16\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds_the_tax() { assert_eq!(super::tax(103), 119); }\n}\n',
  },
};

export const maven = {
  run: 'maven',
  command: 'mvn -q test -Dtest=CartTest',
  files: {
    'pom.xml': '<project>\n<version>1</version>\n<properties>\n</properties>\n</project>\n',
    'src/main/java/shop/Cart.java':
      'package shop;\nclass Cart {\n  static int tax(int net) {\n    return net + 16;\n  }\n}\n',
    'src/test/java/shop/CartTest.java':
      'package shop;\nclass CartTest {\n  @Test void addsTheTax() { assertEquals(119, Cart.tax(103)); }\n}\n',
  },
};
