//! The service `Editor` and `arac lsp`, as editors and other programs use them.

mod changes;
mod lsp;
mod peers;
pub mod speaker;
mod symbols;

use crate::harness::Repo;

const CART: &str = "\
class Cart:
    \"\"\"What a <b>customer</b> will buy.\"\"\"

    def __init__(self):
        self.items = []

    def add(self, item, count=1):
        \"\"\"Puts an item in.\"\"\"
        self.items.append((item, count))
";

/// On its fifth line, `add` is at byte 31, at UTF-16 unit 26 and at code point 25, counting from 0.
const TILL: &str = "\
from cart import Cart

def sell():
    cart = Cart()
    note = \"é€🛒\";   cart.add(note, count=2)

def guess(thing):
    thing.add(1)
";

fn shop() -> Repo {
    Repo::with([("cart.py", CART), ("till.py", TILL)])
}

/// `cart.py`, such that the call in `till.py` no longer fits.
fn broken_cart() -> String {
    CART.replace("count", "amount")
}
