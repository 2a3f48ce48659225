fn main() -> std::process::ExitCode {
    inlay_cli::main(inlay_cli::commands::cc)
}
