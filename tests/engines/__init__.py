"""Engines that the kit is tested against, written from the rules alone.

`plain` and `contrary` keep every rule, `minimal` keeps only the MUST rules, and each engine in
`faulty` breaks a known one.
"""
