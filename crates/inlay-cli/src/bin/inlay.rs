fn main() -> std::process::ExitCode {
    inlay_cli::finish(inlay_cli::commands::inlay())
}
