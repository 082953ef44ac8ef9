//! In each language, a program goes through every operation. Its own toolchain then runs it, to the same output.

use super::{apply, assert_has, snapshot};
use crate::builds::equipped;
use crate::harness::{Repo, Run};

/// `@text@` in a step stands for the number of the line that has that text, in the file named before it.
fn placed(repo: &Repo, step: &str) -> String {
    let Some(path) = step.split(['\'', ':']).nth(1).filter(|_| step.contains('@')) else {
        return step.to_owned();
    };
    let source = repo.read(path);
    let number = |text: &str| {
        source.lines().position(|it| it.contains(text)).unwrap_or_else(|| panic!("no {text} in\n{source}"))
            + 1
    };
    step.split('@')
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { number(part).to_string() } else { part.to_owned() })
        .collect()
}

fn transform(repo: &Repo, steps: &[&str], run: &str, output: &str, check: impl Fn()) {
    let before = snapshot(repo);
    steps.iter().for_each(|step| apply(repo, &placed(repo, step)));
    check();
    Run::of(equipped(repo.program("sh")).args(["-c", run]).env("OUT", repo.beside("out")))
        .succeeds()
        .prints(output);
    repo.run("warnings list").omits(":");
    steps.iter().for_each(|_| _ = repo.run("undo").succeeds());
    assert_eq!(snapshot(repo), before);
}

#[test]
fn python() {
    let cart = "\
from __future__ import annotations

import math

RATE = 0.5


def taxed(price: float, rate=RATE):
    return math.ceil(price * (1 + rate))


def double(n):
    return n + n


class Cart:
    def __init__(self, prices):
        self.prices = prices

    def total(self, unused, bonus: int, tip):
        prices = self.prices
        count, amount = 0, bonus
        for price in prices:
            amount += taxed(price)
            count += 1
        return double(amount) * 2 + tip, count
";
    let main = "import shop.cart\nfrom shop.cart import Cart, taxed as gross\n\nprint(Cart([2, 3]).total(0, 1, tip=100), gross(1), shop.cart.taxed(4, rate=1))\n";
    let repo = Repo::with([("shop/__init__.py", ""), ("shop/cart.py", cart), ("main.py", main)]);
    let steps = [
        "signature Cart.total --remove unused",
        "signature Cart.total --order 2,1",
        "signature taxed --add 'exact: bool=False'",
        "inline 'shop/cart.py:@prices = self@'",
        "inline 'shop/cart.py:@def double@'",
        "extract 'shop/cart.py:@count, amount =@-@count += 1@' add_up",
        "move RATE shop/tax.py",
        "move taxed shop/tax.py",
    ];
    transform(&repo, &steps, "python3 -B main.py", "(136, 2) 2 8\n", || {
        let call = "        count, amount = self.add_up(bonus)\n        return (amount + amount) * 2 + tip, count\n\n    def add_up(self, bonus: int):\n";
        assert_has(
            &repo,
            "shop/cart.py",
            &[
                "annotations\n\nfrom shop.tax import taxed\n",
                "def total(self, tip, bonus: int):",
                call,
                "in self.prices:",
                "taxed(price, False)",
            ],
        );
        assert_has(
            &repo,
            "shop/tax.py",
            &[
                "from __future__ import annotations\n\nimport math\n\nRATE = 0.5\n\n\ndef taxed(price: float, exact: bool, rate=RATE):",
            ],
        );
        assert_has(&repo, "main.py", &["from shop.tax import taxed as gross", "total(bonus=1, tip=100)"]);
    });
}

#[test]
fn go() {
    let cart = "\
package shop

import (
	\"math\"
	\"strings\"
)

type Line struct{ Count int }

func Taxed(price float64, rate float64) int {
	return int(math.Ceil(price * (1 + rate)))
}

func half(n float64) float64 { return n / 2 }

func Total(prices []float64) (amount int, note string) {
	var line Line
	var words strings.Builder
	rate := 0.5
	for _, price := range prices {
		amount += Taxed(price, rate)
		line.Count++
		words.WriteString(\"x\")
	}
	amount += line.Count + int(half(3)*2)
	return amount, words.String()
}
";
    let main = "package main\n\nimport (\n\t\"fmt\"\n\n\t\"m/shop\"\n)\n\nfunc main() {\n\tfmt.Println(shop.Total([]float64{2, 3}))\n\tfmt.Println(shop.Taxed(4, 1))\n}\n";
    let repo = Repo::with([("go.mod", "module m\n\ngo 1.19\n"), ("shop/cart.go", cart), ("main.go", main)]);
    let steps = [
        "signature Taxed --order 2,1",
        "inline 'shop/cart.go:@rate :=@'",
        "inline 'shop/cart.go:@func half@'",
        "extract 'shop/cart.go:@for _, price@-@amount += line@' addUp",
        "move Taxed tax/tax.go",
    ];
    transform(&repo, &steps, "test -z \"$(gofmt -l tax)\" && go run .", "13 xx\n8\n", || {
        assert_has(
            &repo,
            "shop/cart.go",
            &["amount = addUp(prices, amount, &line, &words)", "tax.Taxed(0.5, price)", "(float64(3) / 2)"],
        );
        assert_has(
            &repo,
            "tax/tax.go",
            &["package tax\n\nimport \"math\"\n\nfunc Taxed(rate float64, price float64) int {"],
        );
    });
}

#[test]
fn java() {
    let cart = "\
package shop;

import java.io.IOException;
import java.util.List;

public class Cart {
    private static final double RATE = 0.5;

    static int taxed(int price, boolean round) {
        return (int) Math.ceil(price * (1 + RATE));
    }

    private static double half(double n) {
        return n / 2;
    }

    public double total(List<Integer> prices, int tip) throws IOException {
        long wide = Integer.MAX_VALUE;
        int amount = tip;
        for (int price : prices) {
            amount += taxed(price, true) + Fee.flat();
        } // each
        return half(amount) + (wide + 1 > 0 ? 0 : 1000);
    }
}
";
    let repo = Repo::with([
        ("src/shop/Cart.java", cart),
        (
            "src/shop/Fee.java",
            "package shop;\n\nclass Fee {\n    static int flat() {\n        return 1;\n    }\n}\n",
        ),
        (
            "src/app/Main.java",
            "package app;\n\nimport shop.Cart;\n\npublic class Main {\n    public static void main(String[] args) throws Exception {\n        System.out.println(new Cart().total(java.util.Arrays.asList(2, 3), 1));\n    }\n}\n",
        ),
    ]);
    let steps = [
        "signature taxed --remove round",
        "inline 'src/shop/Cart.java:@long wide@'",
        "inline 'src/shop/Cart.java:@double half@'",
        "extract 'src/shop/Cart.java:@int amount@-@// each@' addUp",
        "move taxed src/shop/Tax.java",
        "move shop.Cart src/till/Cart.java",
    ];
    transform(&repo, &steps, "javac -d \"$OUT\" src/*/*.java && java -cp \"$OUT\" app.Main", "5.5\n", || {
        assert_has(
            &repo,
            "src/till/Cart.java",
            &[
                "package till;",
                "import shop.Fee;",
                "int amount = addUp(prices, tip);",
                "private int addUp(List<Integer> prices, int tip)",
                "Tax.taxed(price)",
            ],
        );
        assert_has(&repo, "src/shop/Tax.java", &["public final class Tax {", "(1 + Cart.RATE)"]);
        assert_has(&repo, "src/app/Main.java", &["import till.Cart;"]);
    });
}

#[test]
fn rust() {
    let cart = "\
use std::fmt::Write;
use std::num::ParseIntError;

pub struct Cart {
    pub tip: u32,
}

fn receipt(amount: u32, sign: char) -> String {
    let mut text = String::new();
    write!(text, \"{sign}{amount}\").unwrap();
    text
}

fn double(n: u32) -> u32 {
    n + n
}

impl Cart {
    pub fn total(&self, prices: Vec<String>) -> Result<String, ParseIntError> {
        let tip = self.tip;
        let mut amount: u32 = tip;
        for price in &prices {
            amount += price.parse::<u32>()?;
        } // each
        Ok(receipt(double(amount) * prices.len() as u32, '$'))
    }
}
";
    let main = "mod cart;\n\nuse cart::Cart;\n\nfn main() {\n    println!(\"{:?}\", Cart { tip: 1 }.total(vec![\"2\".into(), \"3\".into()]));\n}\n";
    let repo = Repo::with([
        ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n"),
        ("src/cart.rs", cart),
        ("src/main.rs", main),
    ]);
    let steps = [
        "signature receipt --order 2,1",
        "inline 'src/cart.rs:@let tip@'",
        "inline 'src/cart.rs:@fn double@'",
        "extract 'src/cart.rs:@let mut amount@-@// each@' add_up",
        "move receipt src/paper.rs",
    ];
    transform(
        &repo,
        &steps,
        "rustc --edition 2021 -D warnings -o \"$OUT\" src/main.rs && \"$OUT\"",
        "Ok(\"$24\")\n",
        || {
            assert_has(
                &repo,
                "src/cart.rs",
                &[
                    "use crate::paper::receipt;",
                    "let amount = self.add_up(&prices)?;",
                    "fn add_up(&self, prices: &Vec<String>) -> Result<u32, ParseIntError> {",
                    "receipt('$', (amount + amount) *",
                ],
            );
            assert_has(
                &repo,
                "src/paper.rs",
                &["use std::fmt::Write;\n\npub(crate) fn receipt(sign: char, amount: u32)"],
            );
        },
    );
}

#[test]
fn typescript() {
    let cart = "\
export interface Item { price: number }

const RATE = 0.5

export function taxed(item: Item, rate = RATE): number {
  return Math.ceil(item.price * (1 + rate))
}

export class Cart {
  constructor(private readonly items: Item[]) {}

  total(tip: number, sign?: string) {
    const items = this.items
    let amount = tip
    let count = 0
    for (const item of items) {
      amount += taxed(item)
      count++
    } // each
    const label = sign ?? '$'
    return { label, amount, count }
  }
}
";
    let main = "import { Cart, taxed } from './cart.js'\n\nconsole.log(JSON.stringify(new Cart([{ price: 2 }, { price: 3 }]).total(1)), taxed({ price: 4 }, 1))\n";
    let repo = Repo::with([("cart.ts", cart), ("main.ts", main)]);
    let steps = [
        "signature Cart.total --add 'scale: number=2'",
        "inline 'cart.ts:@const items@'",
        "inline 'cart.ts:@const label@'",
        "extract 'cart.ts:@let amount@-@// each@' addUp",
        "move taxed tax/rates.ts",
    ];
    let run = "tsc --strict --skipLibCheck --target es2020 --module commonjs --outDir \"$OUT\" main.ts && node \"$OUT/main.js\"";
    transform(&repo, &steps, run, "{\"label\":\"$\",\"amount\":9,\"count\":2} 8\n", || {
        assert_has(
            &repo,
            "cart.ts",
            &[
                "export const RATE",
                "const { amount, count } = this.addUp(tip)\n",
                "{ label: sign ?? '$', amount",
                "private addUp(tip: number) {",
            ],
        );
        assert_has(&repo, "tax/rates.ts", &["import type { Item } from"]);
        assert_has(
            &repo,
            "main.ts",
            &["import { Cart } from './cart.js'\nimport { taxed } from './tax/rates.js'\n", "total(1, 2)"],
        );
    });
}

#[test]
fn javascript() {
    let cart = "\
'use strict';

const path = require('path');

function label(name, unused) {
  return path.basename(name);
}

function Cart(tip) {
  this.tip = tip;
}

Cart.prototype.total = function (prices) {
  var i, count = prices.length, amount = this.tip;
  for (i = 0; i < count; i++) {
    amount += prices[i] + this.tip;
  } // each
  return label('a/b', 0) + amount;
};

exports.label = label;
exports.Cart = Cart;
";
    let main = "const { Cart, label } = require('./cart');\n\nconsole.log(new Cart(1).total([2, 3]), label('c/d', 1));\n";
    let repo = Repo::with([("cart.js", cart), ("main.js", main)]);
    let steps = [
        "signature label --remove unused",
        "inline 'cart.js:@count =@'",
        "extract 'cart.js:@for (i@-@// each@' addUp",
        "move label lib/label.js",
    ];
    transform(&repo, &steps, "node main.js", "b8 d\n", || {
        assert_has(
            &repo,
            "cart.js",
            &[
                "var i, amount = this.tip;",
                "amount = addUp.call(this, prices, i, amount);",
                "i < prices.length",
            ],
        );
        assert_has(
            &repo,
            "lib/label.js",
            &[
                "'use strict';\n\nconst path = require('path');\n\nfunction label(name) {",
                "module.exports.label = label;",
            ],
        );
        assert_has(&repo, "main.js", &["const { label } = require('./lib/label');"]);
    });
}

#[test]
fn a_python_cycle_is_avoided_by_quoting_types_and_importing_late() {
    let pan = "class Pan:\n    pass\n\n\ndef fresh(old: Pan) -> Pan:\n    return Pan()\n\n\nprint(type(fresh(Pan())).__name__)\n";
    let repo = Repo::with([("pan.py", pan), ("main.py", "import pan\n")]);
    transform(&repo, &["move fresh shop.py"], "python3 -B main.py", "Pan\n", || {
        let late = "def fresh(old: \"Pan\") -> \"Pan\":\n    from pan import Pan\n    return Pan()\n";
        assert_has(&repo, "shop.py", &["if TYPE_CHECKING:\n    from pan import Pan\n", late]);
    });
    repo.write("main.py", "import pan\n\npan.Pan = int\n");
    super::refuses(&repo, "move fresh shop.py", "is replaced in its present module, at main.py:3");
}
