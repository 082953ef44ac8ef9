fn main() {
    aracne_client::main()
}
