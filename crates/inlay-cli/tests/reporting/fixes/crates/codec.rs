pub struct Counter(pub Vec<u32>);

impl Counter {
    /// Adds one.
    #[must_use]
    /*+#[inline]*/
    pub fn add(&mut self, at: usize) -> u32 {
        self.0.push(1);
        self.0[at]
    }

    #[cfg(unix)]
    pub fn take(&mut self, at: usize) -> u32 {
        self.0.push(2);
        self.0[at]
    }

    #[inline(never)]
    pub fn get(&self, at: usize) -> u32 {
        self.0[at]
    }
}

#[unsafe(no_mangle)]
pub fn exported(values: &[u32], at: usize) -> u32 {
    values[at]
}

/*+#[cold]*/
pub fn give_up(why: &str) -> ! {
    eprintln!("{why}");
    std::process::exit(1)
}
