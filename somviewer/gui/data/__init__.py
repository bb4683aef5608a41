"""The Data task: what will the map see?"""
