"""UPF-FORGe (Mille and Dasiopoulou 2017), a generator made of rules."""
